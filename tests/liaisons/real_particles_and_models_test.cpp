#include <filesystem>

#include "base/file.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

// Files from real writers, held to what independent readers find. See tests/real/script_answers.py.

namespace oscar::test {
namespace {

class ScriptAnswers : public Workspace {
protected:
    static void bring_in(const std::string& folder) {
        std::filesystem::copy(source_path("tests/real/" + folder), ".");
    }

    void hold(const std::string& folder, int least_answers) const {
        bring_in(folder);
        const std::string table = read_file("expected.tsv");
        int answers = 0;
        for (std::string_view rest = table; !rest.empty(); ++answers) {
            std::string_view line = take_line(rest);
            const std::string script(line.substr(0, line.find('\t')));
            line.remove_prefix(script.size());
            const double tolerance = parse_number(take_word(line)).value();
            SCOPED_TRACE(script);
            compare(printed(script), split_words(line), tolerance);
        }
        EXPECT_GE(answers, least_answers);
    }

    /// Each word of the file's start is spoilt in turn. Whatever comes of it must be a film or a message.
    void spoil(const std::string& kind, const std::string& name, std::size_t length) const {
        const std::string whole = read_file(name);
        int refused = 0;
        for (std::size_t at = 0; at + 4 <= std::min(length, whole.size()); at += 4) {
            for (const char* word : {"\x7f\xff\xff\x07", "\x07\xff\xff\x7f"}) {
                write("spoilt" + name, std::string(whole).replace(at, 4, word));
                const Outcome outcome = run("print([" + kind + " new! file= 'spoilt" + name + "'].bounds);");
                EXPECT_LE(outcome.status, 1) << name << at << outcome.messages;
                EXPECT_THAT(outcome.messages, Not(HasSubstr("memory"))) << name << at;
                refused += outcome.status;
            }
        }
        EXPECT_GT(refused, 0) << name;
    }

private:
    static void compare(std::string text, const std::vector<std::string_view>& wanted, double tolerance) {
        std::ranges::replace_if(
            text, [](char sign) { return sign == '(' || sign == ')' || sign == ','; }, ' ');
        const std::vector<std::string_view> found = split_words(text);
        ASSERT_EQ(found.size(), wanted.size()) << text;
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            if (const std::optional<double> number = parse_number(wanted[i])) {
                ASSERT_NEAR(parse_number(found[i]).value_or(NAN), *number, tolerance) << "number " << i;
            } else {
                ASSERT_EQ(found[i], wanted[i]) << "word " << i;
            }
        }
    }
};

using RealParticles = ScriptAnswers;
using RealModels = ScriptAnswers;
using HostileHeaders = ScriptAnswers;

TEST_F(RealParticles, ReadsLammpsDumpsInEveryMixOfColumns) {
    hold("lammps_dump", 87);
}

TEST_F(RealParticles, ReadsXyzFromAse) {
    hold("xyz", 32);
}

TEST_F(RealParticles, ReadsPdbFromMdanalysisAndGemmi) {
    hold("pdb", 28);
}

TEST_F(RealParticles, ReadsMmcifFromGemmi) {
    hold("mmcif", 22);
}

TEST_F(RealParticles, ReadsGroFromMdanalysis) {
    hold("gro", 14);
}

TEST_F(RealParticles, ReadsDcdInEachLayout) {
    hold("dcd", 21);
}

TEST_F(RealParticles, ReadsXtcInEachKindOfPacking) {
    hold("xtc", 24);
}

TEST_F(RealParticles, ReadsTablesFromPandas) {
    hold("particle_table", 9);
}

TEST_F(RealModels, ReadsModelsFromVtkAndMeshio) {
    hold("models", 11);
}

TEST_F(RealModels, ReadsGltfFromBlenderGltfpackAndDraco) {
    hold("gltf", 7);
    EXPECT_THAT(run("MODEL new! file= 'meshopt.glb';").messages,
                HasSubstr("it needs the extension EXT_meshopt_compression"));
}

TEST_F(HostileHeaders, OfDcdAreRefusedOrHarmless) {
    bring_in("dcd");
    spoil("PARTICLES", "big_endian.dcd", 300);
}

TEST_F(HostileHeaders, OfXtcAreRefusedOrHarmless) {
    bring_in("xtc");
    spoil("PARTICLES", "fine.xtc", 140);
}

TEST_F(HostileHeaders, OfModelsAreRefusedOrHarmless) {
    bring_in("models");
    spoil("MODEL", "binary.stl", 100);
    spoil("MODEL", "big_endian.ply", 520);
}

TEST_F(HostileHeaders, OfGltfAndDracoAreRefusedOrHarmless) {
    bring_in("gltf");
    spoil("MODEL", "scene.glb", 24);
    const std::string whole = read_file("draco.bin");
    for (const std::size_t length : {std::size_t{0}, std::size_t{14}, whole.size() / 2}) {
        write("draco.bin", whole.substr(0, length) + std::string(whole.size() - length, '\xff'));
        EXPECT_THAT(run("MODEL new! file= 'draco.gltf';").messages,
                    HasSubstr("Draco has compressed is damaged"));
    }
}

}  // namespace
}  // namespace oscar::test
