@echo off
rem One include folder and one library are enough for a C++ program.
cl /nologo /EHsc /MD /bigobj /utf-8 /I"%PREFIX%\Library\include" tests\compute.cpp ^
  /link /LIBPATH:"%PREFIX%\Library\lib" mxnet.lib
if errorlevel 1 exit /b 1
compute.exe
