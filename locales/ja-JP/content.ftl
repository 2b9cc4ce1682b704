## Cards

card-list = カード
card-open = 開く
card-map = 地図で開く
card-download = { $name } をダウンロード
card-download-failed = { $name } をダウンロードできませんでした。{ $reason }
needs-input = 回答をお待ちしています
quick-replies = 返信の候補
sources = 出典
file-unnamed = ファイル

table-untitled = 表
table-empty = データがありません
table-export = CSV をダウンロード
table-previous = 前のページ
table-next = 次のページ
table-page = { $page } / { $pages } ページ
table-query = クエリ

question-several = 複数選択できます
question-other = その他（自由に入力）
question-submit = 回答を送信
question-folded = 以前の質問 { $count } 件

## Attachments

attach = ファイルを添付
attach-list = 添付ファイル
attach-remove = { $name } を削除
attach-retry = { $name } を再アップロード
attach-uploading = { $name } をアップロード中
attach-waiting = アップロードが完了すると送信されます。
attach-blocked = 失敗したファイルを再アップロードするか削除してから送信してください。
attach-failed = { $name } をアップロードできませんでした。{ $reason }
attach-unreadable = ファイルを読み取れません。
attach-wrong-type = { $name } は添付できません。この形式には対応していません。
attach-too-large = { $name } は添付できません。1 ファイルの上限は { $limit } です。
attach-empty = { $name } は添付できません。ファイルが空です。
attach-too-many = { $name } は添付できません。一度に添付できるのは { $count } 件までです。
attach-dismiss = 閉じる

## Message actions

action-copy = 回答をコピー
action-regenerate = 回答を再生成
feedback-good = 良い回答
feedback-bad = 良くない回答
feedback-comment = コメントを追加（任意）
feedback-submit = フィードバックを送信
feedback-close = 閉じる
feedback-thanks = フィードバックありがとうございます。
feedback-failed = フィードバックを送信できませんでした。{ $reason }

export = Markdown で書き出す
export-untitled = 会話
export-user = あなた
export-assistant = アシスタント
export-call = { $label }（{ $status }）
