//! Ties a provider to our own life, on Windows.
//!
//! The provider and all that it starts are in a job. Windows kills them when the job's handle is
//! closed, by us or by the end of our process.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::{Child, Command};

use win32job::{ExtendedLimitInfo, Job};

pub(super) struct ProcessGroup {
    pub provider: Child,
    job: Job,
}

impl ProcessGroup {
    pub fn spawn(mut provider: Command, _home: &Path) -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let provider = provider.spawn()?;
        // This fails for a provider that has ended already, which its missing greeting will tell.
        let _ = job.assign_process(provider.as_raw_handle() as isize);
        Ok(Self { provider, job })
    }

    pub fn kill(mut self) {
        drop(self.job);
        let _ = self.provider.kill();
        let _ = self.provider.wait();
    }
}
