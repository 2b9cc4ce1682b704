## The frame

chat-title = Assistant
chat-welcome = How can I help?
chat-thread = Conversation
chat-loading = Loading the conversation…
chat-starters = Suggested questions
scroll-to-latest = Jump to latest
reset = New conversation
reset-question = Start a new conversation? This one will be deleted.
reset-confirm = Delete and start over
cancel = Cancel
dismiss = Dismiss
retry = Retry
copy = Copy
copy-done = Copied
copy-failed = Could not copy

## Messages

message-from-user = You
message-from-assistant = Assistant
message-failed = Not sent
message-unconfirmed = Delivery not confirmed
message-resend = Send again
message-stopped = Stopped
message-interrupted = Interrupted
message-cut-short = Cut short
reasoning-running = Thinking…
reasoning-brief = Thought for a moment
reasoning-seconds = { $seconds ->
    [one] Thought for { $seconds } second
   *[other] Thought for { $seconds } seconds
}
reasoning-minutes = Thought for { $minutes } min { $seconds } s

## The composer

composer-label = Message
composer-placeholder = Write a message…
composer-answer-placeholder = Or type your answer…
send = Send
send-queue = Send after this reply
stop = Stop
queue = Queued messages
queue-waiting = Queued
queue-paused = Paused
queue-send = Send queued messages
queue-withdraw = Withdraw this message

## The connection

status-working = Working…
status-reconnecting = Reconnecting…
status-stalled = This is taking longer than usual.
status-stop-ignored = The assistant has not stopped yet. Press Stop again to force it.
status-read-only = This conversation is open in another tab.
take-over = Continue here

## Approval

approval-heading = Approval needed
approval-count = { $position } / { $total }
approval-may-have-run = No answer came to the earlier approval, so this may have run already.
approve = Approve
approve-always = Always approve this tool
approve-always-hint = Approve { $name } for the rest of this conversation
approve-command = Always approve this command
approve-command-hint = Approve this exact command for the rest of this conversation
reject = Reject
reject-reason = Or say what to do instead…
reject-with-reason = Reject with this note

## Read out by screen readers

announce-started = The assistant is replying.
announce-approval = Approval needed: { $title }
announce-call-failed = A step failed.
announce-finished = Reply finished.
announce-stopped = Reply stopped.
announce-queued = Message queued.

## Editing and branches

edit = Edit
message-edit = Edit message
edit-effects-remain = Tools ran after this message. Sending a new version does not undo what they did.
regenerate-effects-remain = Regenerating does not undo what the tools did.
branch-previous = Previous version
branch-next = Next version
branch-label = Version { $position } of { $total }

## Forms

approval-edit = Edit the details
approval-edit-submit = Approve with these values
approval-edited = Edited
reject-always = Always reject this tool
input-heading = Your answer is needed
input-decline = Decline
input-declined = You declined to answer.
input-cancelled = Not answered
announce-input = The assistant has a question.
form-answer = Your answer
form-optional = Optional
form-choose = Choose…
form-yes = Yes
form-no = No
form-required = Fill in this field.
form-choice-required = Choose an option.
form-not-number = Enter a number.
form-not-integer = Enter a whole number.
form-not-date = Enter a complete date.
form-not-email = Enter an email address, such as name@example.com.
form-not-url = Enter a web address, such as https://example.com.
form-pattern = Enter a value that matches the format { $pattern }
form-not-json = This is not valid JSON (line { $line }, column { $column }).
form-nested-violation = { $path }: { $detail }
form-not-allowed = This value is not allowed.
form-missing = This property is required.
form-wrong-type = Enter a value of type { $expected }.
form-not-constant = Enter { $expected }.
form-not-listed = Enter one of { $expected }.
form-no-alternative = This matches none of the allowed formats. For the first: { $detail }
form-min-length = { $limit ->
    [one] Enter at least { $limit } character.
   *[other] Enter at least { $limit } characters.
}
form-max-length = { $limit ->
    [one] Enter at most { $limit } character.
   *[other] Enter at most { $limit } characters.
}
form-minimum = Enter { $limit } or more.
form-maximum = Enter { $limit } or less.
form-exclusive-minimum = Enter a number greater than { $limit }.
form-exclusive-maximum = Enter a number less than { $limit }.
form-min-items = Choose at least { $limit }.
form-max-items = Choose at most { $limit }.
chunk-loading = Loading…
chunk-failed = This part could not be loaded. Try again, or reload the page.
