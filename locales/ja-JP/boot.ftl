boot-failed = チャットを開始できませんでした。
boot-offline = オフラインです。接続が回復するとチャットを開始します。
boot-cause = サイト管理者の方へ：次のファイルが配信されていること、script-src で 'wasm-unsafe-eval' が許可されていることを確認してください。
