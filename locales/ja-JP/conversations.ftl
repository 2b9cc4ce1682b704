## The list

conversations = 会話一覧
conversations-with-attention = 会話一覧（要確認 { $count } 件）
conversations-close = 一覧を閉じる
conversations-loading = 会話を読み込み中…
conversations-empty = 会話はここに表示されます。
conversations-more = さらに表示
conversation-new = 新しい会話
conversation-reset = この会話を削除

## Date groups

conversations-today = 今日
conversations-yesterday = 昨日
conversations-last-week = 過去 7 日間
conversations-last-month = 過去 30 日間
conversations-older = それ以前

## Search

conversation-search = 会話を検索
conversations-searching = 検索中…
conversations-no-match = 一致する会話はありません。
conversations-match-count = { $count } 件の会話が見つかりました

## A row

conversation-untitled = 無題の会話
conversation-running = 返信中…
conversation-awaiting-approval = 承認待ち
conversation-awaiting-input = 回答待ち
conversation-failed = 失敗しました。開いて再試行
conversation-unread = 新しい返信
conversation-title = 会話のタイトル
conversation-rename = 名前を変更
conversation-rename-label = 「{ $title }」の名前を変更
conversation-delete = 削除
conversation-delete-label = 「{ $title }」を削除
conversation-delete-question = この会話を削除しますか？元に戻すことはできません。
conversation-delete-running = 返信を停止して、この会話を削除しますか？元に戻すことはできません。

## Failures. The cause follows each.

conversations-list-failed = 一覧を読み込めませんでした。
conversations-save-failed = 一覧を保存できませんでした。
conversations-search-failed = 検索を完了できませんでした。
conversation-rename-failed = 会話の名前を変更できませんでした。
conversation-delete-failed = 会話を削除できませんでした。
error-conversation-source = 保存された会話へのリクエストに失敗しました。
conversation-id-invalid = { $name }() には会話の ID を空でない文字列で指定してください。受け取った値: { $value }
