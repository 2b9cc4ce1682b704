## Labels. Only "done" may say that the call happened; "tried" is for one that failed, was refused or was stopped.

tool-read-done = 讀取 { $subject }
tool-read-running = 正在讀取 { $subject }
tool-read-asking = 要求讀取 { $subject }
tool-read-tried = 嘗試讀取 { $subject }
tool-read-unknown = 可能已讀取 { $subject }
tool-write-done = 寫入 { $subject }
tool-write-running = 正在寫入 { $subject }
tool-write-asking = 要求寫入 { $subject }
tool-write-tried = 嘗試寫入 { $subject }
tool-write-unknown = 可能已寫入 { $subject }
tool-edit-done = 編輯 { $subject }
tool-edit-running = 正在編輯 { $subject }
tool-edit-asking = 要求編輯 { $subject }
tool-edit-tried = 嘗試編輯 { $subject }
tool-edit-unknown = 可能已編輯 { $subject }
tool-skill-done = 執行技能 { $subject }
tool-skill-running = 正在執行技能 { $subject }
tool-skill-asking = 要求執行技能 { $subject }
tool-skill-tried = 嘗試執行技能 { $subject }
tool-skill-unknown = 可能已執行技能 { $subject }
tool-webfetch-done = 擷取 { $subject }
tool-webfetch-running = 正在擷取 { $subject }
tool-webfetch-asking = 要求擷取 { $subject }
tool-webfetch-tried = 嘗試擷取 { $subject }
tool-webfetch-unknown = 可能已擷取 { $subject }
tool-websearch-done = 搜尋「{ $subject }」
tool-websearch-running = 正在搜尋「{ $subject }」
tool-websearch-asking = 要求搜尋「{ $subject }」
tool-websearch-tried = 嘗試搜尋「{ $subject }」
tool-websearch-unknown = 可能已搜尋「{ $subject }」
tool-delete-done = 刪除 { $subject }
tool-delete-running = 正在刪除 { $subject }
tool-delete-asking = 要求刪除 { $subject }
tool-delete-tried = 嘗試刪除 { $subject }
tool-delete-unknown = 可能已刪除 { $subject }
tool-move-done = 移動 { $subject }
tool-move-running = 正在移動 { $subject }
tool-move-asking = 要求移動 { $subject }
tool-move-tried = 嘗試移動 { $subject }
tool-move-unknown = 可能已移動 { $subject }
tool-dry-run-done = 預覽 { $subject } 的變更
tool-dry-run-running = 正在預覽 { $subject } 的變更
tool-dry-run-asking = 要求預覽 { $subject } 的變更
tool-dry-run-tried = 嘗試預覽 { $subject } 的變更
tool-dry-run-unknown = 可能已預覽 { $subject } 的變更
tool-list-done = 列出 { $subject }
tool-list-running = 正在列出 { $subject }
tool-list-asking = 要求列出 { $subject }
tool-list-tried = 嘗試列出 { $subject }
tool-list-unknown = 可能已列出 { $subject }
tool-glob-done = 尋找檔案 { $subject }
tool-glob-running = 正在尋找檔案 { $subject }
tool-glob-asking = 要求尋找檔案 { $subject }
tool-glob-tried = 嘗試尋找檔案 { $subject }
tool-glob-unknown = 可能已尋找檔案 { $subject }
tool-grep-done = 在檔案中搜尋「{ $subject }」
tool-grep-running = 正在在檔案中搜尋「{ $subject }」
tool-grep-asking = 要求在檔案中搜尋「{ $subject }」
tool-grep-tried = 嘗試在檔案中搜尋「{ $subject }」
tool-grep-unknown = 可能已在檔案中搜尋「{ $subject }」
tool-unnamed = 工具
tool-agent = 代理
tool-question = 向您提問

## Rows

tool-status-pending = 執行中
tool-status-awaiting-approval = 等待核准
tool-status-completed = 已完成
tool-status-error = 失敗
tool-status-rejected = 已拒絕
tool-status-aborted = 已停止
tool-status-waiting = 等待中
tool-status-approved = 已核准
tool-status-unknown = 結果不明
elapsed-tenths = { $seconds }.{ $tenths } 秒
elapsed-seconds = { $seconds } 秒
elapsed-minutes = { $minutes } 分 { $seconds } 秒
elapsed-hours = { $hours } 小時 { $minutes } 分
tool-input = 輸入
tool-result = 結果
tool-raw = 原始資料
tool-copy-input = 複製輸入
tool-copy-result = 複製結果
tool-empty = 沒有內容
tool-preview = 將執行的內容
tool-input-arriving = 正在接收輸入內容。
tool-no-arguments = 沒有參數
tool-shown-in-part = 目前只顯示開頭。
tool-show-all = 顯示全部
tool-malformed-input = 參數不是有效的 JSON，因此沒有執行。
tool-rejected-by-person = 您拒絕了這次呼叫。
tool-rejected-by-policy = 這次呼叫不符合規則，已遭拒絕。
tool-rejected-after-refusal = 先前的呼叫遭到拒絕，因此沒有執行。
tool-aborted-timeout = 執行逾時，已停止。
tool-aborted-turn-limit = 回覆已達步驟上限，因此沒有執行。
tool-aborted-no-handler = 這個頁面沒有這項工具。
tool-aborted-interrupted = 呼叫尚未完成，回覆就結束了。
tool-outcome-unknown = 沒有收到結果，這次呼叫可能已經執行。重試之前，請先確認實際狀況。

## Terminals

terminal-output = 輸出
terminal-no-output = 沒有輸出
terminal-exit-code = 結束代碼 { $code }
terminal-omitted = 中間已省略
terminal-shown-in-part = 目前只顯示開頭與結尾。

## Groups

group-steps = { $count } 個步驟
group-skills = 使用 { $count } 個技能
group-files = 處理 { $count } 個檔案
group-pending = { $count } 個執行中
group-awaiting-approval = { $count } 個等待核准
group-error = { $count } 個失敗
group-rejected = { $count } 個已拒絕
group-aborted = { $count } 個已停止
group-waiting = { $count } 個等待中
group-approved = { $count } 個已核准
group-unknown = { $count } 個結果不明

## Diffs

diff = 變更內容
diff-stat = 新增 { $added } 行，刪除 { $removed } 行
diff-folded = { $count } 行未變更
diff-not-applied = 未套用
diff-not-yet-applied = 尚未套用
diff-unconfirmed = 可能未套用
diff-dry-run = 試執行：未套用
diff-created = 新檔案
diff-deleted = 刪除檔案
diff-moved = 移動檔案：{ $source } → { $destination }
diff-overwritten = 若檔案已存在會被覆寫，原有內容不明。
diff-replaces-all = 會取代所有相符之處，這裡只顯示一處。
diff-only-line-ends = 只有換行字元不同。
diff-line-ends-too = 換行字元也不同。
diff-no-lines = 沒有任何一行變更。
diff-unlisted-lines = 這次呼叫沒有列出受影響的行。
diff-coarse = 變更太大，只能粗略比對：部分未變更的行可能顯示為已變更。
file-created = 已建立
file-deleted = 已刪除
file-moved = 已移動
files-changed = 已變更 { $count } 個檔案

## Subagents and tasks

subagent = 子代理
subagent-running = 執行中：{ $tool }
subagent-calls = { $count } 個工具
subagent-cancelled = 已取消
tasks = 任務清單
tasks-progress = 已完成 { $done } / { $total }
task-pending = 待處理
task-in-progress = 進行中
task-completed = 已完成

## Mistakes in toolLabels and toolVariants

tool-option-not-an-object = { $place } 必須是物件，而不是 { $found }
tool-option-pattern = { $place } 必須是文字，或依語言列出文字的物件，而不是 { $found }
tool-option-variant = { $place }：沒有 { $found } 這種類型。可用的值：{ $choices }
tool-option-not-a-name = { $place } 必須是該工具的參數名稱，而不是 { $found }
tool-option-argument = { $place }：這種類型沒有 { $found } 這個參數。可用的參數：{ $choices }
tool-option-result-field = { $place }：結果沒有 { $found } 這個欄位。可用的值：{ $choices }
tool-option-not-a-path = { $place } 必須是結果中的路徑（例如 data.output），而不是 { $found }
