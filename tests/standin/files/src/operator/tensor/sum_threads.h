constexpr int kSumThreads = 32;
