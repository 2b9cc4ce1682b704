## Cards

card-list = 卡片
card-open = 開啟
card-map = 在地圖中開啟
card-download = 下載 { $name }
card-download-failed = 無法下載 { $name }。{ $reason }
needs-input = 正在等候您的回覆
quick-replies = 建議回覆
sources = 資料來源
file-unnamed = 檔案

table-untitled = 表格
table-empty = 沒有資料
table-export = 下載 CSV
table-previous = 上一頁
table-next = 下一頁
table-page = 第 { $page } 頁，共 { $pages } 頁
table-query = 查詢語法

question-several = 可複選
question-other = 其他（自行輸入）
question-submit = 送出回答
question-folded = 先前的 { $count } 個問題

## Attachments

attach = 附加檔案
attach-list = 附件
attach-remove = 移除 { $name }
attach-retry = 重新上傳 { $name }
attach-uploading = 正在上傳 { $name }
attach-waiting = 上傳完成後就會送出訊息。
attach-blocked = 請先重新上傳或移除失敗的檔案，再送出訊息。
attach-failed = 無法上傳 { $name }。{ $reason }
attach-unreadable = 無法讀取檔案。
attach-wrong-type = 無法附加 { $name }：不支援這種檔案類型。
attach-too-large = 無法附加 { $name }：每個檔案的上限為 { $limit }。
attach-empty = 無法附加 { $name }：檔案沒有內容。
attach-too-many = 無法附加 { $name }：每則訊息最多可附加 { $count } 個檔案。
attach-dismiss = 關閉

## Message actions

action-copy = 複製回覆
action-regenerate = 重新產生回覆
feedback-good = 回覆良好
feedback-bad = 回覆不佳
feedback-comment = 補充意見（選填）
feedback-submit = 送出意見
feedback-close = 關閉
feedback-thanks = 感謝您的意見。
feedback-failed = 無法送出意見。{ $reason }

export = 匯出為 Markdown
export-untitled = 對話
export-user = 您
export-assistant = 助理
export-call = { $label }（{ $status }）
