error-with-detail =
    { $summary }
    { $detail }

error-offline = 目前處於離線狀態，請檢查網路連線後再試一次。
error-network = 無法連線至 { $host }，請檢查網路連線。若問題持續發生，請網站管理員確認端點網址與 CORS 設定。
error-timeout = 伺服器過久沒有回應，請求已逾時。
error-unconfirmed = 伺服器確認收到前，頁面就已關閉。這則訊息可能已經送達。
error-http-denied = 存取遭拒（HTTP { $status }）。請重新登入，或請網站管理員確認 API 金鑰。
error-http-not-found = 這個網址找不到助理（HTTP { $status }），請網站管理員確認端點設定。
error-http-timeout = 伺服器回應逾時（HTTP { $status }），請再試一次。
error-http-too-large = 請求太大，伺服器無法接收（HTTP { $status }）。請移除附件、縮短訊息，或開始新的對話。
error-http-too-many = 請求過於頻繁（HTTP { $status }），請稍候再試。
error-http-unavailable = 伺服器發生問題（HTTP { $status }），請稍後再試。
error-http-refused = 伺服器拒絕了這項請求（HTTP { $status }）。
error-not-a-stream = 伺服器的回應不是對話串流，請網站管理員確認端點與通訊協定。
error-header = 無法傳送請求標頭「{ $name }」，請網站管理員確認標頭設定。
error-headers = 無法取得請求標頭，請再試一次或重新登入。
error-file-encoding = 檔案的編碼不是 UTF-8。請另存為 UTF-8 後重新附加。
error-attachment-hint = 原因可能是附件。先前的附件也會隨每則訊息重新傳送。
error-attachment-remove = 移除 { $name }

error-server = 助理發生錯誤。
error-interrupted = 回覆尚未完成，連線就中斷了。
error-file-unsupported = 代理程式不接受「{ $name }」這類檔案。
error-agent-exited = 代理程式已結束。傳送訊息即可重新啟動。
error-login-required = 代理程式需要登入。請在它的命令列登入，然後重新傳送訊息。
error-agent-busy = 代理程式仍在處理先前的訊息，請等它完成後再試一次。
error-session-lost = 代理程式無法還原這段對話，因此不記得先前的訊息。
error-protocol-version = 代理程式使用的通訊協定版本為 { $version }，此聊天室不支援。
error-token-limit = 回覆已達長度上限，傳送訊息即可繼續。
error-content-filtered = 回覆已遭內容篩選器中止。
error-truncated = 模型在完成回覆前就停止了（{ $reason }）。
error-empty-reply = 助理沒有回覆，請再問一次。
error-approval-expired = 核准要求已逾期。
error-reply-too-large = 回覆過長，已停止。已收到的內容仍會保留。請分次提出要求。
error-frame-too-large = 部分回覆太大（超過 64 MiB），無法接收。請分次提出要求。
error-malformed-frame = 部分回覆無法讀取，已略過。
error-turn-limit = 助理已達 { $limit } 回合的上限，傳送訊息即可繼續。

error-tool-failed = 工具「{ $name }」執行失敗。
error-tool-timeout = 工具「{ $name }」執行逾時，已停止。
error-tool-input = 參數不是有效的 JSON，因此未執行工具「{ $name }」。
error-unknown-tool = 助理要求使用工具「{ $name }」，但這個頁面沒有提供。
error-tools-unsupported = 這個後端不支援在頁面中執行的工具。使用 Asgard 時，請在伺服器端定義工具。
error-option-unsupported = 這個通訊協定無法使用選項「{ $name }」，因此該選項沒有作用。

error-history = 無法讀取先前的對話紀錄。
error-storage-unavailable = 瀏覽器封鎖了儲存功能，重新整理後對話將不會保留。
error-storage-full = 瀏覽器的儲存空間已滿，新訊息不會儲存。
error-storage-newer = 已儲存的對話來自較新的版本，因此維持原樣。請重新整理以開啟；目前的對話不會儲存。
error-storage-damaged = 已儲存的對話已損毀，因此維持原樣。目前的對話不會儲存。
error-storage-timeout = 瀏覽器的儲存空間沒有回應。在恢復回應之前，新訊息不會儲存。
error-storage-cleared = 瀏覽器的儲存空間已被清除，因此不再儲存這段對話。請開始新對話以恢復儲存。
error-storage-incomplete = 頁面在儲存完成前就關閉了，最新的訊息或附件可能遺失。
error-props-conflict = <Chatbot> 同時收到「chat」與 { $names }。使用「chat」時，請透過 ChatOptions 將這些選項傳給 use_chat。
