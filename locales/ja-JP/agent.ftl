## Slash commands and settings

commands = コマンド
config-model = モデル
config-mode = モード

## Usage

usage = トークン使用量
usage-input = 入力 { $count } トークン
usage-output = 出力 { $count }
usage-context = コンテキスト { $percent }%
usage-context-tokens = コンテキスト { $size } トークン中 { $used } を使用
