## Cards

card-list = Cards
card-open = Open
card-map = Open in a map
card-download = Download { $name }
card-download-failed = Could not download { $name }. { $reason }
needs-input = Waiting for your answer
quick-replies = Suggested replies
sources = Sources
file-unnamed = File

table-untitled = Table
table-empty = No rows
table-export = Download as CSV
table-previous = Previous page
table-next = Next page
table-page = Page { $page } of { $pages }
table-query = Query

question-several = Choose any that apply
question-other = Or write your own answer
question-submit = Send answer
question-folded =
    { $count ->
        [one] Earlier question
       *[other] { $count } earlier questions
    }

## Attachments

attach = Attach files
attach-list = Attachments
attach-remove = Remove { $name }
attach-retry = Upload { $name } again
attach-uploading = Uploading { $name }
attach-waiting = Your message will be sent when the upload finishes.
attach-blocked = Retry or remove the file that failed, then send.
attach-failed = Could not upload { $name }. { $reason }
attach-unreadable = The file could not be read.
attach-wrong-type = { $name } wasn’t attached: this type of file isn’t accepted.
attach-too-large = { $name } wasn’t attached: the limit is { $limit } a file.
attach-empty = { $name } wasn’t attached: it is empty.
attach-too-many =
    { $name } wasn’t attached: a message takes { $count ->
        [one] one file
       *[other] up to { $count } files
    }.
attach-dismiss = Dismiss

## Message actions

action-copy = Copy reply
action-regenerate = Regenerate reply
feedback-good = Good response
feedback-bad = Bad response
feedback-comment = Add a comment (optional)
feedback-submit = Send feedback
feedback-close = Close
feedback-thanks = Thanks for your feedback.
feedback-failed = Your feedback wasn’t sent. { $reason }

export = Export as Markdown
export-untitled = Conversation
export-user = You
export-assistant = Assistant
export-call = { $label } ({ $status })
