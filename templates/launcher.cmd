@echo off
rem Written by cwm, which overwrites it.
setlocal{{codePage}}
set "engine={{engine}}"
if not defined CWM_SCRIPTS_DIR set "CWM_SCRIPTS_DIR=%engine%"

rem The Node that installed cwm is known to be new enough. If it has gone, take the one on PATH.
set "node={{node}}"
if not exist "%node%" for %%n in (node.exe) do set "node=%%~$PATH:n"
if not exist "%node%" goto missing
"%node%" "%engine%\{{program}}" %*{{quiet}}
exit /b %errorlevel%

:missing
set "reason=cwm cannot run: Node 20 or later was not found. Install it, then run cwm init again."
if "{{program}}"=="cwm.cjs" (echo %reason% >&2) & exit /b 1
if "%~1"=="session-start" echo {"systemMessage":"%reason%"}
if "%~1 %~3"=="start 1" echo {"systemMessage":"%reason%"}
