constexpr double kInitValue = 7;
