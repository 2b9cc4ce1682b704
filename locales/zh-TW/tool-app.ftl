tool-app-title = 應用程式：{ $name }
tool-app-approval = 這個應用程式要求執行工具
