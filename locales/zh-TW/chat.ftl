chat-title = 助理
chat-welcome = 有什麼可以幫忙的嗎？
chat-thread = 對話
chat-loading = 正在載入對話…
chat-starters = 建議的問題
scroll-to-latest = 跳至最新訊息
reset = 新對話
reset-question = 要開始新對話嗎？目前的對話將會刪除。
reset-confirm = 刪除並重新開始
cancel = 取消
dismiss = 關閉
retry = 重試
copy = 複製
copy-done = 已複製
copy-failed = 無法複製

message-from-user = 您
message-from-assistant = 助理
message-failed = 未送出
message-unconfirmed = 無法確認是否送達
message-resend = 重新傳送
message-stopped = 已停止
message-interrupted = 已中斷
message-cut-short = 回覆不完整
reasoning-running = 思考中…
reasoning-brief = 已思考片刻
reasoning-seconds = 已思考 { $seconds } 秒
reasoning-minutes = 已思考 { $minutes } 分 { $seconds } 秒

composer-label = 訊息
composer-placeholder = 輸入訊息…
composer-answer-placeholder = 或直接輸入回答…
send = 傳送
send-queue = 在這則回覆結束後傳送
stop = 停止
queue = 等待傳送的訊息
queue-waiting = 等待傳送
queue-paused = 已暫停
queue-send = 傳送排隊中的訊息
queue-withdraw = 收回這則訊息

status-working = 處理中…
status-reconnecting = 正在重新連線…
status-stalled = 處理時間比平常久。
status-stop-ignored = 助理尚未停止，再按一次「停止」即可強制結束。
status-read-only = 這段對話已在另一個分頁中開啟。
take-over = 在這裡繼續

approval-heading = 需要您的核准
approval-count = { $position } / { $total }
approval-may-have-run = 先前的核准沒有收到回應，這項操作可能已經執行。
approve = 核准
approve-always = 一律核准這項工具
approve-always-hint = 在這段對話中一律核准 { $name }
approve-command = 一律核准這個指令
approve-command-hint = 在這段對話中，只有完全相同的指令會一律核准
reject = 拒絕
reject-reason = 或輸入其他指示…
reject-with-reason = 附上說明並拒絕

announce-started = 助理正在回覆。
announce-approval = 需要您的核准：{ $title }
announce-call-failed = 有步驟失敗。
announce-finished = 回覆完成。
announce-stopped = 已停止回覆。
announce-queued = 訊息已加入傳送佇列。

## Editing and branches

edit = 編輯
message-edit = 編輯訊息
edit-effects-remain = 這則訊息之後已執行過工具。傳送新版本並不會復原工具所做的變更。
regenerate-effects-remain = 重新產生並不會復原工具所做的變更。
branch-previous = 上一個版本
branch-next = 下一個版本
branch-label = 第 { $position } 個版本，共 { $total } 個

## Forms

approval-edit = 編輯內容
approval-edit-submit = 以此內容核准
approval-edited = 已編輯
reject-always = 一律拒絕這項工具
input-heading = 需要您的回答
input-decline = 不回答
input-declined = 您選擇不回答。
input-cancelled = 未回答
announce-input = 助理有一個問題。
form-answer = 您的回答
form-optional = 選填
form-choose = 請選擇…
form-yes = 是
form-no = 否
form-required = 請填寫這個欄位。
form-choice-required = 請選擇一個選項。
form-not-number = 請輸入數字。
form-not-integer = 請輸入整數。
form-not-date = 請輸入完整的日期。
form-not-email = 請輸入電子郵件地址，例如 name@example.com。
form-not-url = 請輸入網址，例如 https://example.com。
form-not-json = 這不是有效的 JSON（第 { $line } 行第 { $column } 個字元）。
form-nested-violation = { $path }：{ $detail }
form-not-allowed = 不允許這個值。
form-missing = 這個屬性為必填。
form-wrong-type = 請輸入 { $expected } 型別的值。
form-not-constant = 請輸入 { $expected }。
form-not-listed = 請輸入 { $expected } 其中之一。
form-no-alternative = 不符合任何允許的格式。以第一種格式來說：{ $detail }
form-min-length = 請輸入至少 { $limit } 個字。
form-max-length = 最多可輸入 { $limit } 個字。
form-minimum = 請輸入不小於 { $limit } 的數字。
form-maximum = 請輸入不大於 { $limit } 的數字。
form-exclusive-minimum = 請輸入大於 { $limit } 的數字。
form-exclusive-maximum = 請輸入小於 { $limit } 的數字。
form-min-items = 請至少選擇 { $limit } 項。
form-max-items = 最多可選擇 { $limit } 項。
chunk-loading = 載入中…
chunk-failed = 無法載入此部分。請重試，或重新載入頁面。
