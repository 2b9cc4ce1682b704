## Labels. Only "done" may say that the call happened; "tried" is for one that failed, was refused or was stopped.

tool-read-done = { $subject } を読み込み
tool-read-running = { $subject } を読み込み中
tool-read-asking = { $subject } の読み込みを要求
tool-read-tried = { $subject } の読み込みを試行
tool-read-unknown = { $subject } を読み込んだ可能性あり
tool-write-done = { $subject } を作成
tool-write-running = { $subject } を作成中
tool-write-asking = { $subject } の作成を要求
tool-write-tried = { $subject } の作成を試行
tool-write-unknown = { $subject } を作成した可能性あり
tool-edit-done = { $subject } を編集
tool-edit-running = { $subject } を編集中
tool-edit-asking = { $subject } の編集を要求
tool-edit-tried = { $subject } の編集を試行
tool-edit-unknown = { $subject } を編集した可能性あり
tool-skill-done = スキル { $subject } を実行
tool-skill-running = スキル { $subject } を実行中
tool-skill-asking = スキル { $subject } の実行を要求
tool-skill-tried = スキル { $subject } の実行を試行
tool-skill-unknown = スキル { $subject } を実行した可能性あり
tool-webfetch-done = { $subject } を取得
tool-webfetch-running = { $subject } を取得中
tool-webfetch-asking = { $subject } の取得を要求
tool-webfetch-tried = { $subject } の取得を試行
tool-webfetch-unknown = { $subject } を取得した可能性あり
tool-websearch-done = 「{ $subject }」を検索
tool-websearch-running = 「{ $subject }」を検索中
tool-websearch-asking = 「{ $subject }」の検索を要求
tool-websearch-tried = 「{ $subject }」の検索を試行
tool-websearch-unknown = 「{ $subject }」を検索した可能性あり
tool-delete-done = { $subject } を削除
tool-delete-running = { $subject } を削除中
tool-delete-asking = { $subject } の削除を要求
tool-delete-tried = { $subject } の削除を試行
tool-delete-unknown = { $subject } を削除した可能性あり
tool-move-done = { $subject } を移動
tool-move-running = { $subject } を移動中
tool-move-asking = { $subject } の移動を要求
tool-move-tried = { $subject } の移動を試行
tool-move-unknown = { $subject } を移動した可能性あり
tool-dry-run-done = { $subject } の変更をプレビュー
tool-dry-run-running = { $subject } の変更をプレビュー中
tool-dry-run-asking = { $subject } の変更のプレビューを要求
tool-dry-run-tried = { $subject } の変更のプレビューを試行
tool-dry-run-unknown = { $subject } の変更をプレビューした可能性あり
tool-list-done = { $subject } を一覧表示
tool-list-running = { $subject } を一覧表示中
tool-list-asking = { $subject } の一覧表示を要求
tool-list-tried = { $subject } の一覧表示を試行
tool-list-unknown = { $subject } を一覧表示した可能性あり
tool-glob-done = ファイル { $subject } を検索
tool-glob-running = ファイル { $subject } を検索中
tool-glob-asking = ファイル { $subject } の検索を要求
tool-glob-tried = ファイル { $subject } の検索を試行
tool-glob-unknown = ファイル { $subject } を検索した可能性あり
tool-grep-done = ファイル内の「{ $subject }」を検索
tool-grep-running = ファイル内の「{ $subject }」を検索中
tool-grep-asking = ファイル内の「{ $subject }」の検索を要求
tool-grep-tried = ファイル内の「{ $subject }」の検索を試行
tool-grep-unknown = ファイル内の「{ $subject }」を検索した可能性あり
tool-unnamed = ツール
tool-agent = エージェント
tool-question = あなたへの質問

## Rows

tool-status-pending = 実行中
tool-status-awaiting-approval = 承認待ち
tool-status-completed = 完了
tool-status-error = 失敗
tool-status-rejected = 拒否
tool-status-aborted = 停止
tool-status-waiting = 待機中
tool-status-approved = 承認済み
tool-status-unknown = 結果不明
elapsed-tenths = { $seconds }.{ $tenths }秒
elapsed-seconds = { $seconds }秒
elapsed-minutes = { $minutes }分{ $seconds }秒
elapsed-hours = { $hours }時間{ $minutes }分
tool-input = 入力
tool-result = 結果
tool-raw = 元のデータ
tool-copy-input = 入力をコピー
tool-copy-result = 結果をコピー
tool-empty = 内容なし
tool-preview = 実行される内容
tool-input-arriving = 入力を受信しています。
tool-no-arguments = 引数なし
tool-shown-in-part = 先頭のみ表示しています。
tool-show-all = すべて表示
tool-malformed-input = 引数が正しい JSON ではないため、実行されませんでした。
tool-rejected-by-person = この呼び出しを拒否しました。
tool-rejected-by-policy = ポリシーにより拒否されました。
tool-rejected-after-refusal = 先の呼び出しが拒否されたため、実行されませんでした。
tool-aborted-timeout = 制限時間を超えたため停止しました。
tool-aborted-turn-limit = ステップ数の上限に達したため、実行されませんでした。
tool-aborted-no-handler = このページに該当するツールがありません。
tool-aborted-interrupted = 呼び出しが終わる前に回答が終了しました。
tool-outcome-unknown = 結果が届かなかったため、この呼び出しは実行された可能性があります。やり直す前に状態を確認してください。

## Terminals

terminal-output = 出力
terminal-no-output = 出力なし
terminal-exit-code = 終了コード { $code }
terminal-omitted = 中略
terminal-shown-in-part = 先頭と末尾のみ表示しています。

## Groups

group-steps = { $count } ステップ
group-skills = スキル { $count } 件
group-files = ファイル { $count } 件
group-pending = 実行中 { $count } 件
group-awaiting-approval = 承認待ち { $count } 件
group-error = 失敗 { $count } 件
group-rejected = 拒否 { $count } 件
group-aborted = 停止 { $count } 件
group-waiting = 待機中 { $count } 件
group-approved = 承認済み { $count } 件
group-unknown = 結果不明 { $count } 件

## Diffs

diff = 変更内容
diff-stat = { $added } 行追加、{ $removed } 行削除
diff-folded = 変更のない { $count } 行
diff-not-applied = 適用されていません
diff-not-yet-applied = まだ適用されていません
diff-unconfirmed = 適用されていない可能性があります
diff-dry-run = ドライラン：適用されていません
diff-created = 新規ファイル
diff-deleted = ファイルの削除
diff-moved = ファイルの移動：{ $source } → { $destination }
diff-overwritten = 既存のファイルがあれば上書きします。以前の内容は不明です。
diff-replaces-all = 一致する箇所をすべて置換します。表示は 1 か所分です。
diff-only-line-ends = 改行コードのみが異なります。
diff-line-ends-too = 改行コードも異なります。
diff-no-lines = 変更される行はありません。
diff-unlisted-lines = 影響する行は呼び出しに含まれていません。
diff-coarse = 変更が大きいため、簡易的な差分を表示しています。変更のない行が含まれる場合があります。
file-created = 作成
file-deleted = 削除
file-moved = 移動
files-changed = { $count } 件のファイルを変更

## Subagents and tasks

subagent = サブエージェント
subagent-running = 実行中：{ $tool }
subagent-calls = ツール { $count } 個
subagent-cancelled = キャンセル
tasks = タスク
tasks-progress = { $total } 件中 { $done } 件完了
task-pending = 未着手
task-in-progress = 進行中
task-completed = 完了

## Mistakes in toolLabels and toolVariants

tool-option-not-an-object = { $place } にはオブジェクトを指定してください（現在の値：{ $found }）
tool-option-pattern = { $place } には文字列、または言語ごとの文字列を持つオブジェクトを指定してください（現在の値：{ $found }）
tool-option-variant = { $place }：{ $found } というバリアントはありません。指定できる値：{ $choices }
tool-option-not-a-name = { $place } にはツールの引数名を指定してください（現在の値：{ $found }）
tool-option-argument = { $place }：このバリアントに { $found } という引数はありません。指定できる引数：{ $choices }
tool-option-result-field = { $place }：結果に { $found } というフィールドはありません。指定できる値：{ $choices }
tool-option-not-a-path = { $place } には data.output のような結果内のパスを指定してください（現在の値：{ $found }）
