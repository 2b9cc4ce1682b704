## Labels. Only "done" may say that the call happened; "tried" is for one that failed, was refused or was stopped.

tool-read-done = Read { $subject }
tool-read-running = Reading { $subject }
tool-read-asking = Wants to read { $subject }
tool-read-tried = Tried to read { $subject }
tool-read-unknown = May have read { $subject }
tool-write-done = Wrote { $subject }
tool-write-running = Writing { $subject }
tool-write-asking = Wants to write { $subject }
tool-write-tried = Tried to write { $subject }
tool-write-unknown = May have written { $subject }
tool-edit-done = Edited { $subject }
tool-edit-running = Editing { $subject }
tool-edit-asking = Wants to edit { $subject }
tool-edit-tried = Tried to edit { $subject }
tool-edit-unknown = May have edited { $subject }
tool-skill-done = Ran skill { $subject }
tool-skill-running = Running skill { $subject }
tool-skill-asking = Wants to run skill { $subject }
tool-skill-tried = Tried to run skill { $subject }
tool-skill-unknown = May have run skill { $subject }
tool-webfetch-done = Fetched { $subject }
tool-webfetch-running = Fetching { $subject }
tool-webfetch-asking = Wants to fetch { $subject }
tool-webfetch-tried = Tried to fetch { $subject }
tool-webfetch-unknown = May have fetched { $subject }
tool-websearch-done = Searched “{ $subject }”
tool-websearch-running = Searching “{ $subject }”
tool-websearch-asking = Wants to search “{ $subject }”
tool-websearch-tried = Tried to search “{ $subject }”
tool-websearch-unknown = May have searched “{ $subject }”
tool-delete-done = Deleted { $subject }
tool-delete-running = Deleting { $subject }
tool-delete-asking = Wants to delete { $subject }
tool-delete-tried = Tried to delete { $subject }
tool-delete-unknown = May have deleted { $subject }
tool-move-done = Moved { $subject }
tool-move-running = Moving { $subject }
tool-move-asking = Wants to move { $subject }
tool-move-tried = Tried to move { $subject }
tool-move-unknown = May have moved { $subject }
tool-dry-run-done = Previewed changes to { $subject }
tool-dry-run-running = Previewing changes to { $subject }
tool-dry-run-asking = Wants to preview changes to { $subject }
tool-dry-run-tried = Tried to preview changes to { $subject }
tool-dry-run-unknown = May have previewed changes to { $subject }
tool-list-done = Listed { $subject }
tool-list-running = Listing { $subject }
tool-list-asking = Wants to list { $subject }
tool-list-tried = Tried to list { $subject }
tool-list-unknown = May have listed { $subject }
tool-glob-done = Looked for files matching { $subject }
tool-glob-running = Looking for files matching { $subject }
tool-glob-asking = Wants to look for files matching { $subject }
tool-glob-tried = Tried to look for files matching { $subject }
tool-glob-unknown = May have looked for files matching { $subject }
tool-grep-done = Searched files for “{ $subject }”
tool-grep-running = Searching files for “{ $subject }”
tool-grep-asking = Wants to search files for “{ $subject }”
tool-grep-tried = Tried to search files for “{ $subject }”
tool-grep-unknown = May have searched files for “{ $subject }”
tool-unnamed = Tool
tool-agent = Agent
tool-question = Question for you

## Rows

tool-status-pending = Running
tool-status-awaiting-approval = Awaiting approval
tool-status-completed = Done
tool-status-error = Failed
tool-status-rejected = Rejected
tool-status-aborted = Stopped
tool-status-waiting = Waiting
tool-status-approved = Approved
tool-status-unknown = Outcome unknown
elapsed-tenths = { $seconds }.{ $tenths }s
elapsed-seconds = { $seconds }s
elapsed-minutes = { $minutes }m { $seconds }s
elapsed-hours = { $hours }h { $minutes }m
tool-input = Initial
tool-result = Result
tool-raw = Raw data
tool-copy-input = Copy the input
tool-copy-result = Copy the result
tool-empty = Empty
tool-preview = What will run
tool-input-arriving = The input is still arriving.
tool-no-arguments = No arguments
tool-shown-in-part = Only the beginning is shown.
tool-show-all = Show all
tool-malformed-input = The arguments were not valid JSON, so it did not run.
tool-rejected-by-person = You rejected this call.
tool-rejected-by-policy = A policy rejected this call.
tool-rejected-after-refusal = It did not run, because an earlier call was rejected.
tool-aborted-timeout = It took too long and was stopped.
tool-aborted-turn-limit = It did not run, because the reply reached its limit of steps.
tool-aborted-no-handler = This page has no tool of that name.
tool-aborted-interrupted = The reply ended before this call did.
tool-outcome-unknown = No result arrived, so this call may have run. Check its effect before you repeat it.

## Terminals

terminal-output = Output
terminal-no-output = No output
terminal-exit-code = Exit code { $code }
terminal-omitted = Lines omitted
terminal-shown-in-part = Only the beginning and the end are shown.

## Groups

group-steps = { $count ->
    [one] { $count } step
   *[other] { $count } steps
}
group-skills = { $count ->
    [one] Used { $count } skill
   *[other] Used { $count } skills
}
group-files = { $count ->
    [one] Processed { $count } file
   *[other] Processed { $count } files
}
group-pending = { $count } running
group-awaiting-approval = { $count } awaiting approval
group-error = { $count } failed
group-rejected = { $count } rejected
group-aborted = { $count } stopped
group-waiting = { $count } waiting
group-approved = { $count } approved
group-unknown = { $count } with an unknown outcome

## Diffs

diff = Changes
diff-stat = Lines: { $added } added, { $removed } removed
diff-folded = { $count ->
    [one] { $count } unchanged line
   *[other] { $count } unchanged lines
}
diff-not-applied = Not applied
diff-not-yet-applied = Not applied yet
diff-unconfirmed = May not have been applied
diff-dry-run = Dry run: not applied
diff-created = New file
diff-deleted = Deleted file
diff-moved = Moved file: { $source } → { $destination }
diff-overwritten = Overwrites any existing file. The old content is unknown.
diff-replaces-all = Replaces all occurrences. One is shown.
diff-only-line-ends = Only the line endings differ.
diff-line-ends-too = The line endings also differ.
diff-no-lines = No lines change.
diff-unlisted-lines = The call does not list the affected lines.
diff-coarse = Too large to compare in full, so this diff is coarse: some unchanged lines may show as changed.
file-created = Created
file-deleted = Deleted
file-moved = Moved
files-changed = { $count ->
    [one] { $count } file changed
   *[other] { $count } files changed
}

## Subagents and tasks

subagent = Subagent
subagent-running = Running: { $tool }
subagent-calls = { $count ->
    [one] { $count } tool
   *[other] { $count } tools
}
subagent-cancelled = Cancelled
tasks = Tasks
tasks-progress = { $done } of { $total } done
task-pending = To do
task-in-progress = In progress
task-completed = Done

## Mistakes in toolLabels and toolVariants

tool-option-not-an-object = { $place } must be an object, not { $found }
tool-option-pattern = { $place } must be a text, or an object of texts by language, not { $found }
tool-option-variant = { $place }: { $found } is not a variant. Use one of: { $choices }
tool-option-not-a-name = { $place } must be the name of one of the tool’s arguments, not { $found }
tool-option-argument = { $place }: this variant reads no argument { $found }. It reads: { $choices }
tool-option-result-field = { $place }: { $found } is not a field of a result. Use one of: { $choices }
tool-option-not-a-path = { $place } must be a path in the result, such as data.output, not { $found }
