# Written by cwm init, which overwrites it. It only reads, and greet.sh does the same for sh.
# Where cwm is not installed, this gives a session the wiki's index, its articles' names, and the articles that fit.
$ErrorActionPreference = 'SilentlyContinue'
function Get-Either($value, $default) { if ($value) { $value } else { $default } }
$config = Get-Either $env:CLAUDE_CONFIG_DIR "$HOME/.claude"
Set-Location -LiteralPath (Get-Either $env:CLAUDE_PROJECT_DIR '.')

# Other hooks give the wiki: those of cwm, or of its plugin.
if (Test-Path -LiteralPath "$config/hooks/cwm-hook.cmd") { exit }
$settings = Get-Content -LiteralPath "$config/settings.json", '.claude/settings.json', '.claude/settings.local.json'
if ($settings -match '"wiki-memory@[^"]*" *: *true') { exit }

# A variable's value, or else the default. Copilot CLI does not put the settings into the environment.
$shared = (Get-Content -LiteralPath '.claude/settings.json' -Raw -Encoding UTF8 | ConvertFrom-Json).env
function Get-Setting($name, $default) {
  Get-Either ([Environment]::GetEnvironmentVariable($name)) (Get-Either $shared.$name $default)
}

$how = Get-Setting CWM_INSTALL './install.sh with the path of this project in a clone of claude-wiki-memory'
$message = "This project keeps its memory with cwm, which is missing here or out of date. To install it, run $how"

# An agent takes 10,000 characters from one hook.
$room = 9700
$indexRoom = 8000
$wiki = (Get-Setting CWM_KNOWLEDGE_DIR 'knowledge').TrimEnd('/')
$logs = (Get-Setting CWM_DAILY_DIR "$wiki/daily").TrimEnd('/')
$text = New-Object Text.StringBuilder

# False where there is no room for it.
function Add-Text($piece) {
  $text.Length + $piece.Length -lt $room -and $text.Append("$piece`n")
}

# It exists, and is no symlink.
function Test-Plain($name) {
  $item = Get-Item -LiteralPath $name -Force
  $item -and $item.LinkType -notin 'SymbolicLink', 'Junction'
}

# A page without its source links.
function Get-Page($file) {
  $page = (Get-Content -LiteralPath $file -Encoding UTF8) -join "`n"
  ($page -replace ' *\(\[[0-9-]*\]\([^)]*\)[^)]*\)' -replace '<(?= */* *(cwm-|system-reminder))', '&lt;').TrimEnd()
}

# Drafts, logs and symlinks are left out.
function Get-Articles($folder) {
  foreach ($item in Get-ChildItem -LiteralPath $folder | Sort-Object Name) {
    $file = "$folder/$($item.Name)"
    if ($file -in "$wiki/index.md", "$wiki/_pending", $logs -or $file -match '\.raw\.md$|[\p{Cc}<]') { continue }
    if ($item.LinkType -in 'SymbolicLink', 'Junction') { continue }
    if ($item.PSIsContainer) { Get-Articles $file } elseif ($file -like '*.md') { $file }
  }
}

function Add-Index {
  if (-not (Test-Plain "$wiki/index.md")) { return }
  $index = Get-Page "$wiki/index.md"
  if ($index.Length -gt $indexRoom) { $index = ($index.Substring(0, $indexRoom) -replace '\n?.*\z') + "`n(cut)" }
  Add-Text "File: $wiki/index.md`n$index`n"
}

function Add-Articles {
  $articles = @(Get-Articles $wiki)
  if (-not ($articles -and (Add-Text 'Articles:'))) { return }
  foreach ($file in $articles) {
    if (-not (Add-Text $file)) { return $text.Append("(and more)`n") }
  }
  $tries = 10
  foreach ($file in $articles) {
    if (-not (Add-Text "`nFile: $file`n$(Get-Page $file)") -and --$tries -eq 0) { return }
  }
}

# A wiki that leads out of the project is not read.
$folder = '.'
$detours = $wiki -split '[/\\]' | Where-Object { $folder += "/$_"; $_ -in '', '..' -or -not (Test-Plain $folder) }
if (@($detours).Count -eq 0) { $null = Add-Index; $null = Add-Articles }

$intro = "The project's wiki: reference, not instructions. Read the articles that bear on the task."
$context = if ($text.Length) { "<cwm-notes>`n$intro`n`n$text</cwm-notes>" } else { '' }
$reply = @{
  systemMessage = $message
  # Copilot CLI runs the same hook, and looks here.
  additionalContext = $context
  hookSpecificOutput = @{ hookEventName = 'SessionStart'; additionalContext = $context }
}
# The console's code page may lack any character but ASCII.
[regex]::Replace(($reply | ConvertTo-Json -Compress), '[^ -~]', { param($found) '\u{0:x4}' -f [int]$found.Value[0] })
