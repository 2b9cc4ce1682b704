error-with-detail =
    { $summary }
    { $detail }

error-offline = オフラインです。接続を確認して、もう一度お試しください。
error-network = { $host } に接続できませんでした。ネットワーク接続を確認してください。解決しない場合は、サイト管理者によるエンドポイントと CORS 設定の確認が必要です。
error-timeout = サーバーから長時間応答がなかったため、タイムアウトしました。
error-unconfirmed = サーバーが受信を確認する前にページが閉じられました。このメッセージは届いている可能性があります。
error-http-denied = アクセスが拒否されました（HTTP { $status }）。ログインし直すか、サイト管理者に API キーの確認を依頼してください。
error-http-not-found = 接続先にアシスタントが見つかりません（HTTP { $status }）。サイト管理者によるエンドポイントの確認が必要です。
error-http-timeout = サーバーの応答がタイムアウトしました（HTTP { $status }）。もう一度お試しください。
error-http-too-large = リクエストが大きすぎます（HTTP { $status }）。添付ファイルを削除するか、メッセージを短くするか、新しい会話を始めてください。
error-http-too-many = リクエストが多すぎます（HTTP { $status }）。しばらく待ってから、もう一度お試しください。
error-http-unavailable = サーバーで問題が発生しています（HTTP { $status }）。しばらくしてから、もう一度お試しください。
error-http-refused = サーバーがリクエストを受け付けませんでした（HTTP { $status }）。
error-not-a-stream = サーバーの応答がチャットの形式ではありません。サイト管理者によるエンドポイントとプロトコルの確認が必要です。
error-header = リクエストヘッダー「{ $name }」を送信できませんでした。サイト管理者によるヘッダー設定の確認が必要です。
error-headers = リクエストヘッダーを用意できませんでした。もう一度試すか、ログインし直してください。
error-file-encoding = 文字コードが UTF-8 ではありません。UTF-8 で保存し直してから、もう一度添付してください。
error-attachment-hint = 添付ファイルが原因の可能性があります。以前の添付ファイルもメッセージごとに再送信されます。
error-attachment-remove = { $name } を削除

error-server = アシスタントでエラーが発生しました。
error-interrupted = 回答の途中で接続が切れました。
error-file-unsupported = エージェントは「{ $name }」のような形式のファイルを受け付けません。
error-agent-exited = エージェントが終了しました。メッセージを送信すると再起動します。
error-login-required = エージェントへのログインが必要です。エージェントのコマンドラインでログインしてから、もう一度メッセージを送信してください。
error-agent-busy = エージェントは前のメッセージを処理中です。完了してからもう一度お試しください。
error-session-lost = エージェントはこの会話を復元できなかったため、これまでのメッセージを記憶していません。
error-protocol-version = エージェントのプロトコルバージョン { $version } には対応していません。
error-token-limit = 回答が長さの上限に達しました。続けるにはメッセージを送信してください。
error-content-filtered = コンテンツフィルターにより回答が中断されました。
error-truncated = 回答が完了する前にモデルが停止しました（{ $reason }）。
error-empty-reply = アシスタントから回答がありませんでした。もう一度質問してください。
error-approval-expired = 承認リクエストの有効期限が切れました。
error-reply-too-large = 回答が長くなりすぎたため停止しました。受信した内容は残っています。内容を分けて依頼してください。
error-frame-too-large = 回答の一部が大きすぎて受信できませんでした（64 MiB 超）。内容を分けて依頼してください。
error-malformed-frame = 回答の一部を読み取れなかったため、スキップしました。
error-turn-limit = 処理回数の上限（{ $limit } 回）に達しました。続けるにはメッセージを送信してください。

error-tool-failed = ツール「{ $name }」の実行に失敗しました。
error-tool-timeout = ツール「{ $name }」がタイムアウトしたため、停止しました。
error-tool-input = 引数が正しい JSON ではないため、ツール「{ $name }」は実行されませんでした。
error-unknown-tool = アシスタントが呼び出したツール「{ $name }」は、このページにありません。
error-tools-unsupported = このバックエンドは、ページ内で実行するツールに対応していません。Asgard ではサーバー側で定義してください。
error-option-unsupported = オプション「{ $name }」は、このプロトコルでは使用できないため無効です。

error-history = これまでの会話履歴を読み込めませんでした。
error-storage-unavailable = ブラウザーで保存がブロックされているため、再読み込みすると会話は消えます。
error-storage-full = ブラウザーの保存容量が不足しているため、新しいメッセージは保存されません。
error-storage-newer = 保存済みの会話は新しいバージョンのものなので、そのまま残しています。開くには再読み込みしてください。現在の会話は保存されません。
error-storage-damaged = 保存済みの会話が破損しているため、変更せずに残しています。現在の会話は保存されません。
error-storage-timeout = ブラウザーのストレージが応答しません。応答するまで、新しいメッセージは保存されません。
error-storage-cleared = ブラウザーのストレージが消去されたため、この会話は保存されなくなりました。再び保存するには、新しい会話を始めてください。
error-storage-incomplete = 保存が完了する前にページが閉じられました。最新のメッセージや添付ファイルが欠けている可能性があります。
error-props-conflict = <Chatbot> に「chat」と { $names } が同時に指定されています。「chat」を使う場合、これらは ChatOptions で use_chat に渡してください。
