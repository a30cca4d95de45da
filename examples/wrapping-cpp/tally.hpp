#pragma once
#include <map>
#include <string>

namespace words {

class Tally {
    std::map<std::string, long> counts;

  public:
    void add(const std::string &word) {
        counts[word]++;
    }
    long count(const std::string &word) const {
        return counts.at(word);
    }
    const std::map<std::string, long> &all() const {
        return counts;
    }
};

} // namespace words
