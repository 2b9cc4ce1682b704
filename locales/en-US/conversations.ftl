## The list

conversations = Conversations
conversations-with-attention = { $count ->
    [one] Conversations ({ $count } needs attention)
   *[other] Conversations ({ $count } need attention)
}
conversations-close = Close the list
conversations-loading = Loading conversations…
conversations-empty = Your conversations will appear here.
conversations-more = Show more
conversation-new = New conversation
conversation-reset = Delete this conversation

## Date groups

conversations-today = Today
conversations-yesterday = Yesterday
conversations-last-week = Previous 7 days
conversations-last-month = Previous 30 days
conversations-older = Older

## Search

conversation-search = Search conversations
conversations-searching = Searching…
conversations-no-match = No conversations match.
conversations-match-count = { $count ->
    [one] { $count } conversation found
   *[other] { $count } conversations found
}

## A row

conversation-untitled = Untitled conversation
conversation-running = Replying…
conversation-awaiting-approval = Needs your approval
conversation-awaiting-input = Needs your answer
conversation-failed = Failed. Open to retry
conversation-unread = New reply
conversation-title = Conversation title
conversation-rename = Rename
conversation-rename-label = Rename “{ $title }”
conversation-delete = Delete
conversation-delete-label = Delete “{ $title }”
conversation-delete-question = Delete this conversation? This cannot be undone.
conversation-delete-running = Stop the reply and delete this conversation? This cannot be undone.

## Failures. The cause follows each.

conversations-list-failed = The list could not be loaded.
conversations-save-failed = The list could not be saved.
conversations-search-failed = The search is incomplete.
conversation-rename-failed = The conversation was not renamed.
conversation-delete-failed = The conversation was not deleted.
error-conversation-source = The request for your saved conversations failed.
conversation-id-invalid = { $name }() needs the id of a conversation as a non-empty string, but received { $value }.
