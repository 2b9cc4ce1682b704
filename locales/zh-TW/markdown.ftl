## Markdown

markdown-copy-code = 複製程式碼
markdown-task-done = 已完成
markdown-task-open = 未完成
markdown-too-deep = 這段內容的巢狀層級過深，改以原始文字顯示。
markdown-citation = 來源 { $number }：{ $title }
markdown-footnote = 註腳 { $label }
markdown-diagram = 圖表
markdown-diagram-described = 圖表：{ $description }
markdown-show-source = 顯示原始碼
markdown-show-diagram = 顯示圖表
markdown-alert-note = 備註
markdown-alert-tip = 提示
markdown-alert-important = 重要
markdown-alert-warning = 警告
markdown-alert-caution = 注意

## Remote media

media-load-image = 從 { $host } 載入圖片
media-load-video = 從 { $host } 載入影片
media-load-audio = 從 { $host } 載入音訊
media-failed = 無法載入
