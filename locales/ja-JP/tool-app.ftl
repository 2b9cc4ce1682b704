tool-app-title = アプリ: { $name }
tool-app-approval = このアプリがツールの実行を求めています
