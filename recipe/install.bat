@echo off
xcopy "%SRC_DIR%\stage\%PKG_NAME%" "%PREFIX%" /E /I /Y /Q
if errorlevel 1 exit /b 1
