// Prints "record", after a round trip through the dmlc classes that libmxnet has compiled.
#include <dmlc/recordio.h>

#include <iostream>
#include <memory>

int main() {
  std::unique_ptr<dmlc::Stream> file(dmlc::Stream::Create("data.rec", "w"));
  dmlc::RecordIOWriter(file.get()).WriteRecord("record");
  file.reset();
  file.reset(dmlc::Stream::Create("data.rec", "r"));
  std::string record;
  dmlc::RecordIOReader(file.get()).NextRecord(&record);
  try {
    dmlc::Stream::Create("absent.rec", "r");
  } catch (const dmlc::Error&) {
    std::cout << record << "\n";
  }
}
