"""PowerShell and cmd.exe text to effects."""
