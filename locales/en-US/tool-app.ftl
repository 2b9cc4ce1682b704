tool-app-title = App: { $name }
tool-app-approval = This app wants to run a tool
