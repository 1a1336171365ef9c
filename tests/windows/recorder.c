/* Stands in for cl.exe, link.exe and nvcc.exe: appends its command line, with any response file's
 * text, to the file in RECORD, and writes the outputs that it is asked for. It compiles nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

static wchar_t text[1 << 18];

static void write_file(const wchar_t* name, const char* content) {
  FILE* file = _wfopen(name, L"wb");
  if (!file) exit(3);
  fputs(content, file);
  fclose(file);
}

int wmain(int count, wchar_t** words) {
  if (count == 1) {
    fprintf(stderr, "%s\n", getenv("BANNER"));
    return 0;
  }
  if (!wcscmp(words[1], L"--version")) {
    puts("Cuda compilation tools, release 11.8, V11.8.89");
    return 0;
  }
  wcscpy(text, GetCommandLineW());
  if (words[1][0] == L'@') {
    FILE* response = _wfopen(words[1] + 1, L"rb");
    wchar_t mark = 0;
    if (!response || !fread(&mark, 2, 1, response) || mark != 0xFEFF) return 2;
    wchar_t* rest = text + wcslen(text);
    *rest++ = L' ';
    fread(rest, 2, 1 << 17, response);
    for (; *rest; ++rest) *rest = *rest < L' ' ? L' ' : *rest;
    words = CommandLineToArgvW(text, &count);
  }
  FILE* record = _wfopen(_wgetenv(L"RECORD"), L"ab");
  for (int i = 0; i < count; ++i) {
    fwrite(words[i], 2, wcslen(words[i]), record);
    fwrite(i + 1 < count ? L"\t" : L"\n", 2, 1, record);
    if (!wcsncmp(words[i], L"/Fo", 3)) write_file(words[i] + 3, "object");
    if (!wcscmp(words[i], L"-o")) write_file(words[i + 1], "object");
    if (!wcsncmp(words[i], L"/OUT:", 5)) {
      write_file(words[i] + 5, "image");
      wcscpy(words[i] + wcslen(words[i]) - 3, L"lib");
      write_file(words[i] + 5, "import library");
    }
  }
  return fclose(record);
}
