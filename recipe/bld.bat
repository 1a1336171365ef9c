@echo off
rem Paths in MXNET_SOURCE and its kin are relative to where the user started.
if defined MXFORGE_START cd /d "%MXFORGE_START%"
"%BUILD_PREFIX%\python.exe" -m SCons -Q -C "%SRC_DIR%" variant=conda-build ^
  "prefix=%PREFIX%" "build_dir=%SRC_DIR%\build" "stage_dir=%SRC_DIR%\stage" install
if errorlevel 1 exit /b 1
