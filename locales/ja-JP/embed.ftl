## The page

embed-notice-title = このチャットは利用できません
embed-banner-title = チャットの設定を確認してください
embed-banner-dismiss = 閉じる
embed-crashed = チャットが予期せず停止しました。
embed-crashed-detail = 続けるには再読み込みしてください。
embed-reload = 再読み込み
embed-forget-failed = 保存された会話を削除できませんでした。次にチャットのあるページを開いたときに再試行します。
embed-retry = 再試行
embed-conversation-changed = 呼び出しを処理する前に会話が切り替わりました。

## The launcher. The number of unread replies follows its label.

embed-launcher-close = チャットを閉じる
embed-launcher-unread = 未読の返信：
embed-launcher-approval = 承認待ち
embed-launcher-input = 回答待ち

## For the site owner. $source is config.json, URL or embed.js.

embed-with-suggestion = { $problem }「{ $nearest }」の誤りではありませんか？
embed-config-missing = index.html と同じ場所に config.json がありません。「endpoint」と「protocol」を指定したファイルを置いてください。例：{"{"}"protocol": "ai-sdk", "endpoint": "/api/chat"{"}"}
embed-config-unreachable = config.json を読み込めませんでした。通信状況と、ページの connect-src で 'self' が許可されていることを確認してください。
embed-config-status = config.json の取得に対して、サーバーがステータス { $status } を返しました。
embed-file-encoding = { $file } の文字コードが UTF-8 ではありません。UTF-8 で保存し直してください。
embed-config-syntax = config.json の { $line } 行 { $column } 列目が JSON として正しくありません：「{ $excerpt }」。JSON ではコメント、末尾のカンマ、全角の引用符は使えません。
embed-config-not-object = config.json には、オプションをキーとするオブジェクトを波かっこで 1 つだけ書いてください。
embed-endpoint-missing = config.json の「endpoint」にバックエンドのアドレスを指定してください。
embed-model-missing = 「{ $protocol }」プロトコルには「model」が必要です。config.json で指定してください。
embed-bot-missing = config.json の「bots」から ?bot= または「bot」オプションで 1 つ選び、その「endpoint」を指定してください。
embed-bot-unknown = config.json の「bots」に「{ $name }」はありません。
embed-option-unknown = { $source }：「{ $name }」というオプションはありません。
embed-option-wrong = { $source }：「{ $name }」に { $value } は指定できません。指定できるのは { $example } です。
embed-option-twice = { $source }：「{ $name }」が 2 回指定されています。最後の値を使います。
embed-option-shared = { $source }：すべての訪問者が同じ会話を共有してしまうため、「{ $name }」は無視されます。YewChatbot.mount に渡してください。
embed-option-secret = { $source }：URL では秘密を守れないため、「{ $name }」は無視されます。YewChatbot.mount に渡してください。
embed-option-file-only = { $source }：「{ $name }」は無視されます。config.json でのみ指定できます。
embed-query-ignored = URL の { $names } は、このページとエンドポイントがどちらも localhost にある場合にのみ有効です。config.json か YewChatbot.mount を使ってください。
embed-parent-refused = { $origin } ではこのチャットを表示できません。config.json の「allowedParents」に追加してください。
embed-no-bridge = { $origin } は、config.json の「allowedParents」に追加されるまで、イベントの受信もコマンドの送信もできません。
embed-loader-ignored = { $origin } は、config.json の「allowedParents」に追加されるまで { $names } を指定できません。
embed-protocol-absent = このビルドには「{ $name }」プロトコルが含まれていません。同名の Cargo フィーチャーを有効にしてください。
embed-file-failed = 「{ $name }」：{ $url } を読み込めませんでした。{ $detail }
embed-renderers-origin = 「renderers」はこのページと同じオリジンに置く必要がありますが、{ $url } は別のオリジンです。
embed-renderers-export = 「renderers」：{ $url } は、関数 renderToolCallGroup か、関数を値とするオブジェクト toolRenderers をエクスポートする必要があります。
embed-words-unusable = 「messages」または「languages」に使えないメッセージがあります：{ $detail }
embed-explained = { $detail }
embed-option-loader-only = { $source }：「{ $name }」は無視されます。YewChatbot.mount に渡してください。
embed-option-language = { $source }：「{ $name }」の「{ $value }」は国コードで、言語ではありません。
embed-option-relative = { $source }：「{ $name }」にスキームがないため、「{ $value }」はこのサイト内のパスとして扱われます。
embed-option-brace = { $source }：「{ $name }」の「{ $value }」に閉じ波かっこがありません。
embed-version-mismatch = ローダーのバージョンは { $loader }、このページのバージョンは { $page } です。このページと同じ場所の embed.js を使うか、「npx yew-chatbot copy」をもう一度実行してください。
embed-method-unknown = このページにはメソッド { $name }() がありません。ローダーとページのバージョンをそろえてください。
embed-file-timeout = 「{ $name }」：{ $url } の読み込みに時間がかかっています。読み込まれるまでは、このファイルなしで動作します。
embed-endpoint-websocket = 「{ $protocol }」プロトコルの「endpoint」には http: か https: の URL が必要です。WebSocket の URL を使えるのは「acp」だけです。
embed-option-invalid = 「{ $name }」は無視されます：{ $detail }
embed-conversations-off = { $name }() には会話の一覧が必要です。オプション「conversations」を true にしてください。
embed-source-invalid = 「conversationSource」は無視されます。関数「list」を持つプレーンなオブジェクトを指定してください。
embed-chunk-failed = チャットの一部「{ $name }」を読み込めませんでした。
