#include "formats/fields/foam/foam_dictionary.hpp"

#include <algorithm>

namespace oscar::formats {
namespace {

class FoamParser {
public:
    FoamParser(const FoamIncludes& includes, std::size_t max_repeat)
        : includes_(includes), max_repeat_(max_repeat) {}

    FoamDictionary read(FoamTokenizer& text, std::string_view end) {
        FoamDictionary dictionary;
        scopes_.push_back(&dictionary);
        read_entries(text, end);
        scopes_.pop_back();
        return dictionary;
    }

private:
    static constexpr std::size_t max_depth = 40;

    void read_entries(FoamTokenizer& text, std::string_view end) {
        if (++depth_ > max_depth)
            throw text.parse_error("dictionaries and includes are nested too deeply here");
        while (text.peek() != end) {
            const std::string key(text.take());
            if (key == "}" || key == ")") throw text.parse_error("this bracket closes nothing");
            if (key[0] == '#') {
                apply_directive(text, key);
            } else if (key[0] == '$' && text.peek() != "{") {
                merge(text, resolve_macro(key));
            } else if (key != ";") {
                add(text, read_entry(text, key));
            }
        }
        if (!end.empty()) text.take();
        --depth_;
    }

    void apply_directive(FoamTokenizer& text, const std::string& directive) {
        if (directive == "#include" || directive == "#includeIfPresent" || directive == "#sinclude") {
            const std::string path = includes_(text.path(), without_foam_quotes(text.take()));
            if (path.empty()) return;
            count_expansion(text, 1000);
            FoamTokenizer included(path);
            return read_entries(included, "");
        }
        // #includeEtc is skipped: what it says of constraint patches follows from the mesh.
        if (directive != "#includeEtc" && directive != "#sincludeEtc" && directive != "#inputMode" &&
            directive != "#remove")
            throw FoamUnevaluable{directive};
        if (text.take() != "(") return;
        while (text.take() != ")") {
        }
    }

    FoamEntry read_entry(FoamTokenizer& text, const std::string& key) {
        FoamEntry entry{key};
        if (text.peek() == "{") {
            text.take();
            entry.dictionary = std::make_shared<const FoamDictionary>(read(text, "}"));
            return entry;
        }
        for (std::ptrdiff_t open = 0; open > 0 || text.peek() != ";";) {
            const std::string word(text.take());
            open += word == "(" || word == "{" ? 1 : (word == ")" || word == "}" ? -1 : 0);
            if (open < 0) throw text.parse_error("a `;` is missing before this");
            if (const FoamEntry* macro = word[0] == '$' ? resolve_macro(word) : nullptr) {
                count_expansion(text, macro->words.size());
                entry.words.insert(entry.words.end(), macro->words.begin(), macro->words.end());
                if (macro->list) entry.list = macro->list;
                entry.dictionary = macro->dictionary;
            } else if (word.starts_with("List<")) {
                read_list(text, word.substr(5, word.size() - 6), entry);
            } else {
                entry.words.push_back(word);
            }
        }
        text.take();
        return entry;
    }

    void read_list(FoamTokenizer& text, const std::string& type, FoamEntry& entry) const {
        if (Buffer<std::int32_t> labels; type == "label") text.take_list(labels, 1, max_repeat_);
        if (type == "bool") text.skip_flags();
        if (const std::size_t width = width_of_foam_type(type); width > 0)
            entry.list = std::make_shared<const FoamList<double>>(text, width, max_repeat_);
    }

    /// For `$a`, `${a}`, `$a.b`, `$a/b`, `$../a` and, from the top, `$:a`, `$!a` and `$/a`.
    const FoamEntry* resolve_macro(std::string_view macro) const {
        std::string_view name = macro.starts_with("${") ? macro.substr(2, macro.size() - 3) : macro.substr(1);
        std::size_t scope = scopes_.size();
        if (name.find_first_of(":!/") == 0) {
            scope = 1;
            name.remove_prefix(1);
        }
        for (; name.starts_with("..") && scope > 1; --scope)
            name.remove_prefix(name.starts_with("../") ? 3 : (name.starts_with("...") ? 1 : 2));
        for (; scope > 0; --scope) {
            if (const FoamEntry* found = found_in(*scopes_[scope - 1], name)) return found;
        }
        return nullptr;
    }

    static const FoamEntry* found_in(const FoamDictionary& dictionary, std::string_view name) {
        if (const FoamEntry* found = dictionary.find(std::string(name))) return found;
        const std::size_t mark = name.find_first_of("./");
        const FoamEntry* outer = dictionary.find(std::string(name.substr(0, mark)));
        return outer != nullptr && outer->dictionary ? found_in(*outer->dictionary, name.substr(mark + 1))
                                                     : nullptr;
    }

    void merge(const FoamTokenizer& text, const FoamEntry* macro) {
        const auto merged = macro != nullptr ? macro->dictionary : nullptr;
        for (std::size_t i = 0; merged && i < merged->entries.size(); ++i) {
            count_expansion(text, 1 + merged->entries[i].words.size());
            add(text, merged->entries[i]);
        }
    }

    /// A later entry replaces an earlier one, but two dictionaries are merged.
    void add(const FoamTokenizer& text, FoamEntry entry) {
        FoamDictionary& into = *scopes_.back();
        const auto [position, is_new] = into.index_by_key.try_emplace(entry.key, into.entries.size());
        if (is_new) into.entries.emplace_back();
        FoamEntry& old = into.entries[position->second];
        if (old.dictionary && entry.dictionary) {
            FoamDictionary both;
            scopes_.push_back(&both);
            merge(text, &old);
            merge(text, &entry);
            scopes_.pop_back();
            entry.dictionary = std::make_shared<const FoamDictionary>(std::move(both));
        }
        if (entry.dictionary) into.depth = std::max(into.depth, entry.dictionary->depth + 1);
        if (into.depth > max_depth) throw text.parse_error("dictionaries are nested too deeply here");
        old = std::move(entry);
    }

    /// Macros that repeat each other would otherwise fill any memory.
    void count_expansion(const FoamTokenizer& text, std::size_t words) {
        expanded_words_ += words;
        if (expanded_words_ > 1'000'000)
            throw text.parse_error("the macros and includes here make over a million words");
    }

    const FoamIncludes& includes_;
    std::size_t max_repeat_;
    std::vector<FoamDictionary*> scopes_;
    std::size_t depth_ = 0;
    std::size_t expanded_words_ = 0;
};

}  // namespace

const FoamEntry* FoamDictionary::find(const std::string& key) const {
    const auto found = index_by_key.find(key);
    return found != index_by_key.end() ? &entries[found->second] : nullptr;
}

std::string FoamDictionary::word(const std::string& key) const {
    const FoamEntry* entry = find(key);
    return entry != nullptr && !entry->words.empty() ? without_foam_quotes(entry->words[0]) : "";
}

FoamDictionary read_foam_dictionary(FoamTokenizer& text, std::string_view end, const FoamIncludes& includes,
                                    std::size_t max_repeat) {
    return FoamParser(includes, max_repeat).read(text, end);
}

}  // namespace oscar::formats
