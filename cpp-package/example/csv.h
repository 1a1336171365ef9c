// Reading MNIST from CSV files, as pandas, Kaggle and spreadsheets write them.
//
// The library's CSVIter would take a header or a quoted cell for numbers, so we read them
// ourselves.
#ifndef MXNET_EXAMPLE_CSV_H_
#define MXNET_EXAMPLE_CSV_H_

#include "training.h"

namespace example {

// `label_column` is "first", "last", or "auto" to go by the header and then by the values.
std::shared_ptr<mx::DataIter> ReadCsv(const std::string& path, const std::string& label_column,
                                      int batch_size);

}  // namespace example

#ifndef MXNET_EXAMPLE_LINKS_SHARED  // See shared/all.cpp.
#include "shared/csv.hpp"
#endif

#endif  // MXNET_EXAMPLE_CSV_H_
