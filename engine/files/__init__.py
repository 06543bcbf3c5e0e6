"""The files that Poolwise writes: projects, summaries and tables. docs/file-formats.md defines the first two."""

PROJECT_SUFFIX = ".poolwise"
SUMMARY_SUFFIX = ".poolwise-summary"
