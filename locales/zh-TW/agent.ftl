## Slash commands and settings

commands = 指令
config-model = 模型
config-mode = 模式

## Usage

usage = Token 用量
usage-input = 輸入 { $count } token
usage-output = 輸出 { $count }
usage-context = 上下文 { $percent }%
usage-context-tokens = 已使用 { $used } 個上下文 token，上限 { $size }
