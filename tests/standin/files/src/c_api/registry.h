#ifndef STANDIN_REGISTRY_H_
#define STANDIN_REGISTRY_H_

namespace standin {

struct Operator {
  const char* name;
  const char* description;
  const char* count_argument;
  unsigned first_argument;
  unsigned argument_count;
};

// Generated from the real library's registry.
extern Operator operators[];
extern const unsigned operator_count;
extern const char* argument_names[];
extern const char* argument_types[];
extern const char* argument_descriptions[];

// Each operator's name and aliases, and at the same index the name that they stand for.
extern const char* all_names[];
extern const char* canonical_names[];
extern const unsigned name_count;

}  // namespace standin

#endif  // STANDIN_REGISTRY_H_
