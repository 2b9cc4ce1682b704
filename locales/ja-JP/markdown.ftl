## Markdown

markdown-copy-code = コードをコピー
markdown-task-done = 完了
markdown-task-open = 未完了
markdown-too-deep = 入れ子が深すぎるため、この部分は整形せずに表示しています。
markdown-citation = 出典 { $number }：{ $title }
markdown-footnote = 脚注 { $label }
markdown-diagram = 図
markdown-diagram-described = 図：{ $description }
markdown-show-source = ソースを表示
markdown-show-diagram = 図を表示
markdown-alert-note = メモ
markdown-alert-tip = ヒント
markdown-alert-important = 重要
markdown-alert-warning = 警告
markdown-alert-caution = 注意

## Remote media

media-load-image = { $host } から画像を読み込む
media-load-video = { $host } から動画を読み込む
media-load-audio = { $host } から音声を読み込む
media-failed = 読み込めませんでした
