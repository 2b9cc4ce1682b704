## The page

embed-notice-title = 目前無法使用這個聊天室
embed-banner-title = 請檢查聊天室的設定
embed-banner-dismiss = 關閉
embed-crashed = 聊天室意外停止運作。
embed-crashed-detail = 請重新載入以繼續。
embed-reload = 重新載入
embed-forget-failed = 無法刪除已儲存的對話。下次開啟含有聊天室的頁面時會再試一次。
embed-retry = 重試
embed-conversation-changed = 處理這個呼叫之前，對話已經切換。

## The launcher. The number of unread replies follows its label.

embed-launcher-close = 關閉聊天室
embed-launcher-unread = 未讀回覆：
embed-launcher-approval = 等待您核准
embed-launcher-input = 等待您回答

## For the site owner. $source is config.json, URL or embed.js.

embed-with-suggestion = { $problem }您是指「{ $nearest }」嗎？
embed-config-missing = index.html 所在的資料夾沒有 config.json。請新增這個檔案並設定「endpoint」與「protocol」，例如 {"{"}"protocol": "ai-sdk", "endpoint": "/api/chat"{"}"}。
embed-config-unreachable = 無法載入 config.json。請檢查網路連線，並確認頁面的 connect-src 允許 'self'。
embed-config-status = 伺服器對 config.json 的請求回應了狀態碼 { $status }。
embed-file-encoding = { $file } 的編碼不是 UTF-8，請以 UTF-8 重新儲存。
embed-config-syntax = config.json 第 { $line } 行第 { $column } 個字元處不是有效的 JSON：「{ $excerpt }」。JSON 不能有註解、結尾的逗號或全形引號。
embed-config-not-object = config.json 必須是一個以大括號包住的物件，並以選項作為鍵。
embed-endpoint-missing = 請在 config.json 將「endpoint」設為後端的網址。
embed-model-missing = 「{ $protocol }」通訊協定需要「model」，請在 config.json 中設定。
embed-bot-missing = 請用 ?bot= 或「bot」選項從 config.json 的「bots」中選擇一個，並為它設定「endpoint」。
embed-bot-unknown = config.json 的「bots」中沒有「{ $name }」。
embed-option-unknown = { $source }：沒有「{ $name }」這個選項。
embed-option-wrong = { $source }：「{ $name }」不能是 { $value }，可用的值為 { $example }。
embed-option-twice = { $source }：「{ $name }」設定了兩次，以最後一次為準。
embed-option-shared = { $source }：已忽略「{ $name }」，否則所有訪客會共用同一段對話。請改為傳給 YewChatbot.mount。
embed-option-secret = { $source }：已忽略「{ $name }」，因為網址無法保密。請改為傳給 YewChatbot.mount。
embed-option-file-only = { $source }：已忽略「{ $name }」，只有 config.json 能設定這個選項。
embed-query-ignored = 網址中的 { $names } 只有在這個頁面與端點都位於 localhost 時才有效。請改用 config.json 或 YewChatbot.mount。
embed-parent-refused = { $origin } 不能顯示這個聊天室。請將它加入 config.json 的「allowedParents」。
embed-no-bridge = { $origin } 要先加入 config.json 的「allowedParents」，才能接收事件與傳送指令。
embed-loader-ignored = { $origin } 要先加入 config.json 的「allowedParents」，才能設定 { $names }。
embed-protocol-absent = 這個組建不含「{ $name }」通訊協定，請啟用同名的 Cargo feature。
embed-file-failed = 「{ $name }」：無法載入 { $url }。{ $detail }
embed-renderers-origin = 「renderers」必須與這個頁面同源，但 { $url } 不是。
embed-renderers-export = 「renderers」：{ $url } 必須匯出 renderToolCallGroup 函式，或是由函式組成的 toolRenderers 物件。
embed-words-unusable = 已忽略「messages」或「languages」中的一則訊息：{ $detail }
embed-explained = { $detail }
embed-option-loader-only = { $source }：已忽略「{ $name }」。請改為傳給 YewChatbot.mount。
embed-option-language = { $source }：「{ $name }」中的「{ $value }」是國家或地區代碼，不是語言。
embed-option-relative = { $source }：「{ $name }」沒有通訊協定，因此「{ $value }」會被視為這個網站上的路徑。
embed-option-brace = { $source }：「{ $name }」中的「{ $value }」缺少右大括號。
embed-version-mismatch = 載入器的版本是 { $loader }，這個頁面的版本是 { $page }。請使用與這個頁面放在一起的 embed.js，或重新執行「npx yew-chatbot copy」。
embed-method-unknown = 這個頁面沒有 { $name }() 方法。請使用相同版本的載入器與頁面。
embed-file-timeout = 「{ $name }」：{ $url } 載入過久。載入完成前，聊天室會在沒有這個檔案的情況下運作。
embed-endpoint-websocket = 「{ $protocol }」通訊協定的「endpoint」必須是 http: 或 https: 網址。只有「acp」能使用 WebSocket 網址。
embed-option-invalid = 已忽略「{ $name }」：{ $detail }
embed-conversations-off = { $name }() 需要對話清單。請將「conversations」選項設為 true。
embed-source-invalid = 已忽略「conversationSource」。它必須是含有「list」函式的一般物件。
embed-chunk-failed = 無法載入聊天室的「{ $name }」部分。
