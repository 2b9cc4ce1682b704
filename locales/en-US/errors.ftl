# $summary is one of the messages below; $detail is the server's or the tool's own explanation.
error-with-detail =
    { $summary }
    { $detail }

## Reaching the server

error-offline = You are offline. Check your connection and try again.
error-network = Could not reach { $host }. Check your network connection. If this goes on, the site’s owner should check the endpoint’s address and its CORS settings.
error-timeout = The request timed out: the server sent nothing for too long.
error-unconfirmed = The page was closed before the server confirmed this message. It may have been received.
error-http-denied = Access was denied (HTTP { $status }). Sign in again, or ask the site’s owner to check the API key.
error-http-not-found = No assistant was found at this address (HTTP { $status }). The site’s owner should check the endpoint.
error-http-timeout = The server took too long to answer (HTTP { $status }). Try again.
error-http-too-large = The request is too large for the server (HTTP { $status }). Remove an attachment, shorten the message or start a new conversation.
error-http-too-many = Too many requests (HTTP { $status }). Wait a moment and try again.
error-http-unavailable = The server is having trouble (HTTP { $status }). Try again in a moment.
error-http-refused = The server refused the request (HTTP { $status }).
error-not-a-stream = The server’s answer was not a chat stream. The site’s owner should check the endpoint and the protocol.
error-header = The request header “{ $name }” could not be sent. The site’s owner should check the headers option.
error-headers = The request’s headers could not be prepared. Try again, or sign in again.
error-file-encoding = It is not UTF-8 text. Save it as UTF-8 and attach it again.
error-attachment-hint = An attachment may be the cause. Earlier ones are sent again with every message.
error-attachment-remove = Remove { $name }

## During a reply

error-server = The assistant ran into an error.
error-interrupted = The connection was lost before the reply finished.
error-file-unsupported = The agent does not accept files such as “{ $name }”.
error-agent-exited = The agent has exited. Send a message to start it again.
error-login-required = The agent needs you to sign in. Sign in from its own command line, then send your message again.
error-agent-busy = The agent is still working on an earlier message. Try again when it has finished.
error-session-lost = The agent could not restore this conversation, so it does not remember the earlier messages.
error-protocol-version = The agent uses protocol version { $version }, which this chat does not support.
error-token-limit = The reply reached its length limit. Send a message to go on.
error-content-filtered = A content filter stopped the reply.
error-truncated = The model stopped before it had finished ({ $reason }).
error-empty-reply = The assistant gave no reply. Try asking again.
error-approval-expired = The request for approval has expired.
error-reply-too-large = The reply grew too long and was stopped. What arrived has been kept. Ask for less at a time.
error-frame-too-large = Part of the reply was too large to receive (over 64 MiB). Ask for less at a time.
error-malformed-frame = Part of the reply could not be read and was skipped.
error-turn-limit = { $limit ->
    [one] The assistant reached its limit of { $limit } turn. Send a message to go on.
   *[other] The assistant reached its limit of { $limit } turns. Send a message to go on.
}

## Tools in the page

error-tool-failed = The tool “{ $name }” failed.
error-tool-timeout = The tool “{ $name }” timed out and was stopped.
error-tool-input = The tool “{ $name }” was not run, because its arguments were not valid JSON.
error-unknown-tool = The assistant asked for the tool “{ $name }”, which this page does not have.
error-tools-unsupported = This backend does not support tools that run in the page. With Asgard, define them on the server.
error-option-unsupported = The option “{ $name }” has no effect, because this protocol cannot use it.

## History and storage

error-history = The earlier messages (history) could not be read.
error-storage-unavailable = This browser blocks storage, so the conversation will not survive a reload.
error-storage-full = The browser’s storage is full, so new messages are not being saved.
error-storage-newer = The saved conversation comes from a newer version and was left untouched. Reload to open it; what you write now is not saved.
error-storage-damaged = The saved conversation is damaged and was left untouched. What you write now is not saved.
error-storage-timeout = The browser’s storage is not responding. New messages are not saved until it does.
error-storage-cleared = The browser’s storage was cleared, so this conversation is no longer saved. Start a new conversation to save again.
error-storage-incomplete = The page closed before everything was saved. The latest messages or attachments may be missing.
error-props-conflict = <Chatbot> got “chat” together with { $names }. With “chat”, pass these to use_chat in ChatOptions.
