## Markdown

markdown-copy-code = Copy code
markdown-task-done = Done
markdown-task-open = Not done
markdown-too-deep = This part is nested too deeply to format.
markdown-citation = Source { $number }: { $title }
markdown-footnote = Footnote { $label }
markdown-diagram = Diagram
markdown-diagram-described = Diagram: { $description }
markdown-show-source = Show source
markdown-show-diagram = Show diagram
markdown-alert-note = Note
markdown-alert-tip = Tip
markdown-alert-important = Important
markdown-alert-warning = Warning
markdown-alert-caution = Caution

## Remote media

media-load-image = Load image from { $host }
media-load-video = Load video from { $host }
media-load-audio = Load audio from { $host }
media-failed = Could not be loaded
