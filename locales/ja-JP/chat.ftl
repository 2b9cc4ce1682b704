chat-title = アシスタント
chat-welcome = 何をお手伝いしましょうか？
chat-thread = 会話
chat-loading = 会話を読み込んでいます…
chat-starters = 質問の例
scroll-to-latest = 最新のメッセージへ
reset = 新しい会話
reset-question = 新しい会話を始めますか？現在の会話は削除されます。
reset-confirm = 削除して始める
cancel = キャンセル
dismiss = 閉じる
retry = 再試行
copy = コピー
copy-done = コピーしました
copy-failed = コピーできませんでした

message-from-user = あなた
message-from-assistant = アシスタント
message-failed = 送信できませんでした
message-unconfirmed = 送信を確認できませんでした
message-resend = 再送信
message-stopped = 停止しました
message-interrupted = 中断されました
message-cut-short = 途中で打ち切られました
reasoning-running = 考え中…
reasoning-brief = 少し考えました
reasoning-seconds = { $seconds } 秒間考えました
reasoning-minutes = { $minutes } 分 { $seconds } 秒間考えました

composer-label = メッセージ
composer-placeholder = メッセージを入力…
composer-answer-placeholder = またはここに回答を入力…
send = 送信
send-queue = この回答の後に送信
stop = 停止
queue = 送信待ちのメッセージ
queue-waiting = 送信待ち
queue-paused = 保留中
queue-send = 待機中のメッセージを送信
queue-withdraw = このメッセージを取り消す

status-working = 処理中…
status-reconnecting = 再接続しています…
status-stalled = 通常より時間がかかっています。
status-stop-ignored = アシスタントがまだ停止していません。もう一度「停止」を押すと強制終了します。
status-read-only = この会話は別のタブで開かれています。
take-over = このタブで続ける

approval-heading = 承認が必要です
approval-count = { $position } / { $total }
approval-may-have-run = 前回の承認に応答がなかったため、すでに実行されている可能性があります。
approve = 承認
approve-always = このツールを常に承認
approve-always-hint = この会話では今後も { $name } を承認します
approve-command = このコマンドを常に承認
approve-command-hint = この会話では今後も、まったく同じコマンドだけを承認します
reject = 拒否
reject-reason = 代わりの指示を入力…
reject-with-reason = この内容を添えて拒否

announce-started = アシスタントが回答しています。
announce-approval = 承認が必要です：{ $title }
announce-call-failed = ステップが失敗しました。
announce-finished = 回答が完了しました。
announce-stopped = 回答を停止しました。
announce-queued = メッセージを送信待ちに追加しました。

## Editing and branches

edit = 編集
message-edit = メッセージを編集
edit-effects-remain = このメッセージの後にツールが実行されています。編集して送信しても、実行された内容は取り消されません。
regenerate-effects-remain = 再生成しても、ツールが実行した内容は取り消されません。
branch-previous = 前のバージョン
branch-next = 次のバージョン
branch-label = バージョン { $position } / { $total }

## Forms

approval-edit = 内容を編集
approval-edit-submit = この内容で承認
approval-edited = 編集済み
reject-always = このツールを常に拒否
input-heading = 回答が必要です
input-decline = 回答しない
input-declined = 回答しませんでした。
input-cancelled = 未回答
announce-input = アシスタントから質問があります。
form-answer = 回答
form-optional = 任意
form-choose = 選択してください
form-yes = はい
form-no = いいえ
form-required = この項目を入力してください。
form-choice-required = いずれかを選択してください。
form-not-number = 数値を入力してください。
form-not-integer = 整数を入力してください。
form-not-date = 日付を最後まで入力してください。
form-not-email = メールアドレスを入力してください（例: name@example.com）。
form-not-url = URL を入力してください（例: https://example.com）。
form-not-json = JSON の形式が正しくありません（{ $line } 行目、{ $column } 文字目）。
form-nested-violation = { $path }: { $detail }
form-not-allowed = この値は指定できません。
form-missing = このプロパティは必須です。
form-wrong-type = { $expected } 型の値を入力してください。
form-not-constant = { $expected } を入力してください。
form-not-listed = { $expected } のいずれかを入力してください。
form-no-alternative = どの形式にも一致しません。最初の形式の場合: { $detail }
form-min-length = { $limit } 文字以上で入力してください。
form-max-length = { $limit } 文字以内で入力してください。
form-minimum = { $limit } 以上の数値を入力してください。
form-maximum = { $limit } 以下の数値を入力してください。
form-exclusive-minimum = { $limit } より大きい数値を入力してください。
form-exclusive-maximum = { $limit } より小さい数値を入力してください。
form-min-items = { $limit } 個以上選択してください。
form-max-items = 選択できるのは { $limit } 個までです。
chunk-loading = 読み込み中…
chunk-failed = この部分を読み込めませんでした。再試行するか、ページを再読み込みしてください。
