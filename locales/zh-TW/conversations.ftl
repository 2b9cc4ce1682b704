## The list

conversations = 對話清單
conversations-with-attention = 對話清單（{ $count } 個待查看）
conversations-close = 關閉清單
conversations-loading = 正在載入對話…
conversations-empty = 您的對話會顯示在這裡。
conversations-more = 顯示更多
conversation-new = 新對話
conversation-reset = 刪除此對話

## Date groups

conversations-today = 今天
conversations-yesterday = 昨天
conversations-last-week = 過去 7 天
conversations-last-month = 過去 30 天
conversations-older = 更早

## Search

conversation-search = 搜尋對話
conversations-searching = 搜尋中…
conversations-no-match = 沒有符合的對話。
conversations-match-count = 找到 { $count } 個對話

## A row

conversation-untitled = 未命名的對話
conversation-running = 回覆中…
conversation-awaiting-approval = 等待您核准
conversation-awaiting-input = 等待您回答
conversation-failed = 發生錯誤，請開啟後重試
conversation-unread = 新回覆
conversation-title = 對話標題
conversation-rename = 重新命名
conversation-rename-label = 重新命名「{ $title }」
conversation-delete = 刪除
conversation-delete-label = 刪除「{ $title }」
conversation-delete-question = 要刪除此對話嗎？刪除後無法復原。
conversation-delete-running = 要停止回覆並刪除此對話嗎？刪除後無法復原。

## Failures. The cause follows each.

conversations-list-failed = 無法載入清單。
conversations-save-failed = 無法儲存清單。
conversations-search-failed = 搜尋未完成。
conversation-rename-failed = 無法重新命名對話。
conversation-delete-failed = 無法刪除對話。
error-conversation-source = 存取已儲存的對話時發生錯誤。
conversation-id-invalid = { $name }() 需要對話的 ID（非空字串），但收到 { $value }。
