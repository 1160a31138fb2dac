#pragma once

#include <string>

#include "base/math.hpp"
#include "stage/recipe.hpp"

namespace oscar {

/// Puts a shape's arguments into an operation. Counts and choices go into its words, so that between two
/// ticks only measures are blended, and only those of shapes that are built alike.
class PlanWriter {
public:
    explicit PlanWriter(std::string name) : operation{std::move(name), {}, {""}} {}

    PlanWriter& operator()(const auto&... items) {
        (put(items), ...);
        return *this;
    }

    Operation operation;

private:
    void put(double number) { operation.numbers.push_back(number); }
    void put(int whole) { operation.words[0] += std::to_string(whole) + ' '; }
    void put(bool choice) { put(choice ? 1 : 0); }
    void put(const std::string& word) { operation.words.push_back(word); }
    template <int Length>
    void put(const glm::vec<Length, double>& vector) {
        for (int i = 0; i < Length; ++i) put(vector[i]);
    }
    template <class T>
    void put(const std::vector<T>& items) {
        put(static_cast<int>(items.size()));
        for (const T& item : items) put(item);
    }
};

/// Takes them out again, in the same order.
class PlanReader {
public:
    explicit PlanReader(const Operation& operation) : operation_(operation) {}

    template <class T>
    T take() {
        T item{};
        get(item);
        return item;
    }

private:
    void get(double& number) { number = operation_.numbers.at(next_number_++); }
    void get(int& whole) {
        const std::string& all = operation_.words.at(0);
        const std::size_t end = all.find(' ', next_letter_);
        whole = std::stoi(all.substr(next_letter_, end - next_letter_));
        next_letter_ = end + 1;
    }
    void get(bool& choice) { choice = take<int>() != 0; }
    void get(std::string& word) { word = operation_.words.at(next_word_++); }
    template <int Length>
    void get(glm::vec<Length, double>& vector) {
        for (int i = 0; i < Length; ++i) get(vector[i]);
    }
    template <class T>
    void get(std::vector<T>& items) {
        items.resize(take<int>());
        for (T& item : items) get(item);
    }

    const Operation& operation_;
    std::size_t next_number_ = 0;
    std::size_t next_letter_ = 0;
    std::size_t next_word_ = 1;
};

}  // namespace oscar
