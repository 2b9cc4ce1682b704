//! Files to and from the agent. They travel beside the conversation, in requests that the engine knows nothing of.

use super::Chat;
use crate::{
    browser::{Upload, file_content::read_data_url},
    engine::Command,
    model::{ChatError, FilePart, Shared},
    protocol::{Intent, Outbound, error_message},
};

impl Chat {
    /// Makes `file` ready to be sent: stored by the server if it takes uploads, else carrying its own content.
    pub(crate) async fn attach(&self, file: FilePart, upload: Upload) -> Result<FilePart, ChatError> {
        let Some(Outbound::Http(request)) = self.driver().request(Intent::Upload) else {
            let file =
                FilePart { url: Some(read_data_url(&upload.content).await.ok_or(ChatError::FileUnreadable)?), ..file };
            return self.options().config.protocol().validate_file(&file).map(|()| file);
        };
        let answer = self.driver().call(request, Some(upload)).await?;
        let answer = String::from_utf8_lossy(&answer);
        match self.options().config.protocol().read_upload(&answer) {
            None => Err(ChatError::Server { message: error_message(&answer).unwrap_or_default(), code: None }),
            blob_id => Ok(FilePart { blob_id, ..file }),
        }
    }

    /// The attachments that wait in the composer.
    pub(crate) fn draft_files(&self) -> Vec<Shared<FilePart>> {
        self.driver().engine.get().map(|engine| engine.borrow().draft_files().to_vec()).unwrap_or_default()
    }

    /// Keeps them for a reload.
    pub(crate) fn keep_draft_files(&self, files: Vec<Shared<FilePart>>) {
        if files != self.draft_files() {
            self.command(Command::SetDraftFiles(files));
        }
    }

    /// The content of a file that the agent produced.
    #[cfg(feature = "templates")]
    pub(crate) async fn download(&self, path: &str) -> Result<Vec<u8>, ChatError> {
        match self.driver().request(Intent::Download { path }) {
            Some(Outbound::Http(request)) => self.driver().call(request, None).await,
            _ => Err(ChatError::Http { status: 404, message: None }),
        }
    }
}
