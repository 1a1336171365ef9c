#include <mxnet/c_api.h>

#include "./registry.h"

int MXSymbolListAtomicSymbolCreators(uint32_t* out_size, AtomicSymbolCreator** out_array) {
  static AtomicSymbolCreator* creators = new AtomicSymbolCreator[standin::operator_count];
  for (unsigned i = 0; i < standin::operator_count; ++i) creators[i] = &standin::operators[i];
  *out_size = standin::operator_count;
  *out_array = creators;
  return 0;
}

int MXSymbolGetAtomicSymbolName(AtomicSymbolCreator creator, const char** name) {
  *name = static_cast<standin::Operator*>(creator)->name;
  return 0;
}

int MXSymbolGetAtomicSymbolInfo(AtomicSymbolCreator creator, const char** name,
                                const char** description, uint32_t* num_args,
                                const char*** arg_names, const char*** arg_type_infos,
                                const char*** arg_descriptions, const char** key_var_num_args,
                                const char** return_type) {
  const standin::Operator& op = *static_cast<standin::Operator*>(creator);
  *name = op.name;
  *description = op.description;
  *num_args = op.argument_count;
  *arg_names = standin::argument_names + op.first_argument;
  *arg_type_infos = standin::argument_types + op.first_argument;
  *arg_descriptions = standin::argument_descriptions + op.first_argument;
  *key_var_num_args = op.count_argument;
  if (return_type) *return_type = nullptr;
  return 0;
}
