boot-failed = 無法啟動聊天室。
boot-offline = 目前處於離線狀態。恢復連線後會啟動聊天室。
boot-cause = 網站管理員：請確認伺服器有提供下列檔案，且 script-src 允許 'wasm-unsafe-eval'。
