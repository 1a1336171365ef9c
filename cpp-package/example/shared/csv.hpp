// Definitions for csv.h.
#include <mxnet-cpp/operator.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "../csv.h"

namespace example {
namespace csv {

const size_t kPixels = 28 * 28, kColumns = kPixels + 1, kClasses = 10, kMaxRows = 1000000;

const char* const kHowToGetCsv = R"(Give --data a folder with mnist_train.csv and mnist_test.csv.
Each line holds 784 pixels from 0 to 255, with a label from 0 to 9 before or after them. To convert
MNIST's unpacked train files (and likewise its t10k files, into mnist_test.csv):
  od -An -v -tu1 -j8 -w1 train-labels-idx1-ubyte > labels.txt
  od -An -v -tu1 -j16 -w784 train-images-idx3-ubyte | paste -d' ' labels.txt - |
    sed -E 's/^ +//; s/ +/,/g' > mnist_train.csv)";

// The cells of a line, without the blanks and quotes around them.
std::vector<std::string> Cells(const std::string& line) {
  std::vector<std::string> cells;
  for (size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    end = (std::min)(line.find(',', start), line.size());
    const std::string cell = line.substr(start, end - start);
    const size_t first = cell.find_first_not_of(" \t\r\""), last = cell.find_last_not_of(" \t\r\"");
    cells.push_back(first == cell.npos ? "" : cell.substr(first, last + 1 - first));
  }
  return cells;
}

// NaN for anything else.
float Number(const std::string& cell) {
  char* end = nullptr;
  const float value = std::strtof(cell.c_str(), &end);
  return cell.empty() || end != cell.c_str() + cell.size() ? NAN : value;
}

// A header names its columns or, as pandas does, numbers them. Its ends may do either.
bool IsHeader(const std::vector<std::string>& cells) {
  for (size_t i = 3; i + 1 < cells.size(); ++i) {
    if (!std::isnan(Number(cells[i])) && Number(cells[i]) != Number(cells[i - 1]) + 1) return false;
  }
  return true;
}

bool NamesTheLabel(std::string cell) {
  for (char& letter : cell) letter = static_cast<char>(std::tolower(letter & 0xFF));
  return cell == "label" || cell == "class" || cell == "target" || cell == "digit" || cell == "y";
}

class Table {
 public:
  explicit Table(const std::string& path) : path_(path) {
    std::ifstream in(path, std::ios::binary);
    size_t number = 0;
    for (std::string line; std::getline(in, line);) {
      if (++number == 1 && line.compare(0, 3, "\xEF\xBB\xBF") == 0) line.erase(0, 3);
      if (line.find('\0') != line.npos) Refuse("is not ASCII or UTF-8 text");
      if (line.find_first_not_of(", \t\r") != line.npos) Add(Cells(line), number);
    }
    if (values_.empty()) Refuse("is missing or empty");
  }

  std::shared_ptr<mx::DataIter> Read(const std::string& label_column, int batch_size) const {
    const bool last = label_column == "auto" ? LabelIsLast() : label_column == "last";
    const size_t label = last ? kPixels : 0;
    if (LargestShare(label) > 1) {
      Refuse(std::string("has a value in its ") + (last ? "last" : "first") +
             " column that is not a label from 0 to 9");
    }
    const mx_uint rows = static_cast<mx_uint>(values_.size() / kColumns);
    const mx::NDArray all(values_, mx::Shape(rows, kColumns), mx::Context::cpu());
    const auto columns = [&all](size_t begin, size_t count) {
      return mx::Operator("slice_axis")(all, /*axis=*/1, begin, begin + count).Invoke()[0];
    };
    return Batches(columns(last ? 0 : 1, kPixels) / 256, columns(label, 1).Reshape(mx::Shape(rows)),
                   batch_size);
  }

 private:
  void Add(const std::vector<std::string>& cells, size_t line) {
    const std::string where = "line " + std::to_string(line);
    const bool is_first = values_.empty() && header_.empty();
    // pandas writes its row numbers first, in a column with no name.
    if (is_first && cells.size() == kColumns + 1 && cells[0].empty()) skipped_ = 1;
    if (cells.size() != kColumns + skipped_) {
      Refuse(where + " has " + std::to_string(cells.size()) + " columns, not " +
             std::to_string(kColumns + skipped_) + " separated by commas");
    }
    if (is_first && IsHeader(cells)) return header_.assign(cells.end() - kColumns, cells.end());
    if (values_.size() == kMaxRows * kColumns) Refuse("has more than 1,000,000 rows");
    for (size_t i = skipped_; i < cells.size(); ++i) {
      values_.push_back(Number(cells[i]));
      if (values_.back() >= 0 && values_.back() <= 255) continue;
      Refuse(where + ", column " + std::to_string(i + 1) + " holds '" + cells[i].substr(0, 20) +
             "', not a number from 0 to 255");
    }
  }

  // Labels spread over their classes, while a corner of the images is nearly always the same.
  bool LabelIsLast() const {
    for (size_t i = 0; i < header_.size(); ++i) {
      if (!NamesTheLabel(header_[i])) continue;
      if (i == 0 || i == kPixels) return i == kPixels;
      Refuse("has its label in neither the first nor the last column");
    }
    const double first = LargestShare(0), last = LargestShare(kPixels);
    if (first < 1 && first <= last) return false;
    if (last < 1 && first >= 1) {
      std::cerr << path_ << ": taking the labels from the last column\n";
      return true;
    }
    Refuse("does not show which column holds the labels; give --label-column first or last");
  }

  // The share of the rows that have the column's commonest value, or 2 if one is not a label.
  double LargestShare(size_t column) const {
    double counts[kClasses] = {};
    for (size_t at = column; at < values_.size(); at += kColumns) {
      if (values_[at] >= kClasses || values_[at] != std::floor(values_[at])) return 2;
      ++counts[static_cast<size_t>(values_[at])];
    }
    return *std::max_element(counts, counts + kClasses) * kColumns / values_.size();
  }

  [[noreturn]] void Refuse(const std::string& problem) const {
    throw std::runtime_error(path_ + ' ' + problem + ".\n" + kHowToGetCsv);
  }

  std::string path_;
  std::vector<std::string> header_;
  std::vector<float> values_;
  size_t skipped_ = 0;
};

}  // namespace csv

std::shared_ptr<mx::DataIter> ReadCsv(const std::string& path, const std::string& label_column,
                                      int batch_size) {
  if (label_column != "first" && label_column != "last" && label_column != "auto") {
    throw std::runtime_error("--label-column must be first, last or auto, not '" + label_column +
                             "'");
  }
  return csv::Table(path).Read(label_column, batch_size);
}

}  // namespace example
