## The page

embed-notice-title = This chat is not available
embed-banner-title = The chat’s settings need a look
embed-banner-dismiss = Dismiss
embed-crashed = The chat stopped unexpectedly.
embed-crashed-detail = Reload it to carry on.
embed-reload = Reload
embed-forget-failed = The stored conversations could not be deleted. This is tried again on the next page that has the chat.
embed-retry = Retry
embed-conversation-changed = The conversation changed before the call was handled.

## The launcher. The number of unread replies follows its label.

embed-launcher-close = Close chat
embed-launcher-unread = Unread replies:{" "}
embed-launcher-approval = Waiting for your approval
embed-launcher-input = Waiting for your answer

## For the site owner. $source is config.json, URL or embed.js.

embed-with-suggestion = { $problem } Did you mean “{ $nearest }”?
embed-config-missing = There is no config.json beside index.html. Add one that sets “endpoint” and “protocol”, such as {"{"}"protocol": "ai-sdk", "endpoint": "/api/chat"{"}"}.
embed-config-unreachable = config.json could not be loaded. Check the connection, and that the page’s connect-src allows 'self'.
embed-config-status = The server answered the request for config.json with status { $status }.
embed-file-encoding = { $file } is not in UTF-8. Save it again with that encoding.
embed-config-syntax = config.json is not valid JSON at line { $line }, column { $column }: “{ $excerpt }”. JSON allows no comments, trailing commas or curly quotes.
embed-config-not-object = config.json must hold one object, in braces, with the options as its keys.
embed-endpoint-missing = Set “endpoint” in config.json to the address of your backend.
embed-model-missing = The “{ $protocol }” protocol needs a “model”. Set it in config.json.
embed-bot-missing = Pick one of the “bots” in config.json with ?bot= or the “bot” option, and give it an “endpoint”.
embed-bot-unknown = config.json has no “{ $name }” under “bots”.
embed-option-unknown = { $source }: there is no option “{ $name }”.
embed-option-wrong = { $source }: “{ $name }” cannot be { $value }. It takes { $example }.
embed-option-twice = { $source }: “{ $name }” is set twice. The last one counts.
embed-option-shared = { $source }: “{ $name }” is ignored, because every user would share one conversation. Pass it to YewChatbot.mount.
embed-option-secret = { $source }: “{ $name }” is ignored, because a URL keeps no secrets. Pass it to YewChatbot.mount.
embed-option-file-only = { $source }: “{ $name }” is ignored. Only config.json can set it.
embed-query-ignored = The URL’s { $names } counts only when both this page and the endpoint are on localhost. Use config.json or YewChatbot.mount.
embed-parent-refused = { $origin } may not show this chat. Add it to “allowedParents” in config.json.
embed-no-bridge = { $origin } gets no events and cannot send commands until it is added to “allowedParents” in config.json.
embed-loader-ignored = { $origin } cannot set { $names } until it is added to “allowedParents” in config.json.
embed-protocol-absent = This build of the chat has no “{ $name }” protocol. Turn on the Cargo feature of that name.
embed-file-failed = “{ $name }”: { $url } could not be loaded. { $detail }
embed-renderers-origin = “renderers” must be on this page’s own origin, which { $url } is not.
embed-renderers-export = “renderers”: { $url } must export the function renderToolCallGroup, or toolRenderers, an object of functions.
embed-words-unusable = A message in “messages” or “languages” is ignored: { $detail }
embed-explained = { $detail }
embed-option-loader-only = { $source }: “{ $name }” is ignored. Pass it to YewChatbot.mount.
embed-option-language = { $source }: “{ $value }” in “{ $name }” is a country code, not a language.
embed-option-relative = { $source }: “{ $name }” has no scheme, so “{ $value }” is read as a path on this site.
embed-option-brace = { $source }: “{ $value }” in “{ $name }” has no closing brace.
embed-version-mismatch = The loader is version { $loader } and this page is version { $page }. Use the embed.js that is beside this page, or run “npx yew-chatbot copy” again.
embed-method-unknown = This page has no method { $name }(). Use a loader and a page of the same version.
embed-file-timeout = “{ $name }”: { $url } is taking too long to load. The chat works without it until then.
embed-endpoint-websocket = The “{ $protocol }” protocol needs an http: or https: “endpoint”. Only “acp” takes a WebSocket URL.
embed-option-invalid = “{ $name }” is ignored: { $detail }
embed-conversations-off = { $name }() needs the conversation list. Set the option “conversations” to true.
embed-source-invalid = “conversationSource” is ignored. It must be a plain object with a function “list”.
embed-chunk-failed = The part “{ $name }” of the chat could not be loaded.
