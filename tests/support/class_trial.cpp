#include "tests/support/class_trial.hpp"

#include <fmt/core.h>

#include "engine/shooting/film_plan.hpp"
#include "recorder/cut.hpp"

namespace oscar::test {
namespace {

/// A recorder whose encoded stretches are the raw pixels.
class StretchRecorder final : public recorder::Recorder {
public:
    void record(const Image& frame) override { stretch_.append(frame.pixels.begin(), frame.pixels.end()); }
    void finish() override {}
    std::optional<std::string> segment_key(std::int64_t /*first*/) const override { return "raw"; }
    std::string end_segment() override {
        film += stretch_;
        return std::exchange(stretch_, "");
    }
    void copy_segment(std::string_view bytes, std::int64_t /*frames*/) override { film += bytes; }

    std::string film;

private:
    std::string stretch_;
};

/// Setup scripts by class, which subclasses inherit. Each makes a film in which `it`, of class %, plays a
/// part.
const std::map<std::string, std::string>& setup_scripts() {
    static const std::string box = "ACTOR new: box modeler= [BOX new!]; ";
    static const std::string moving =
        box + "MOVE new! target= box slot= 'position.x' to= 1 duration= 0.2 start!; ";
    static const std::string shown = "; ACTOR new! modeler= it;";
    static const std::string atoms = "PARTICLES new: atoms file= 'particles/run.dump' color_by= 'x'; ";
    static const std::string pair = "% new: it of= ([BOX new!], [BOX new! size= (2, 0.5, 0.5)])" + shown;
    static const std::string edit = box + "SCENE new: part duration= 0.2; ";
    static const std::string bodies =
        "FLOOR new!; ACTOR new: box modeler= [BOX new!] position= (0, 0.6, 0) body= [BODY new! velocity= (2, "
        "-2, 0)]; ";
    static const std::map<std::string, std::string> all{
        {"OBJECT", moving + "% new: it;"},
        {"ACTOR", moving + "% new: it modeler= [CONE new!] position= (1, 0, 0);"},
        {"FLOOR", moving + "% new: it;"},
        {"ARROW", moving + "% new: it;"},
        {"GRID", moving + "% new: it;"},
        {"TRAIL", moving + "% new: it of= box;"},
        {"STROBE", moving + "% new: it of= box;"},
        {"MATERIAL", moving + "% new: it; box material= it;"},
        {"CAMERA", moving + "% new: it position= (1, 1, 4);"},
        {"SHAPE", "% new: it" + shown},
        {"REVOLUTION", "% new: it profile= ((1, 0), (0.5, 1))" + shown},
        {"POLYGON", "% new: it points= ((0, 0), (1, 0), (0, 1))" + shown},
        {"EXTRUSION", "% new: it outline= ((0, 0), (1, 0), (0, 1))" + shown},
        {"TUBE", "% new: it path= ((0, 0), (1, 0), (0, 1))" + shown},
        {"HULL", "% new: it points= ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1))" + shown},
        {"MESH", "% new: it points= ((0, 0, 0), (1, 0, 0), (0, 1, 0)) faces= ((0, 1, 2),)" + shown},
        {"PATCH", "% new: it points= map(range(4), |i| map(range(4), |j| (i, j, sin(i * j))))" + shown},
        {"NURBS", "% new: it points= map(range(4), |i| map(range(4), |j| (i, j, sin(i * j))))" + shown},
        {"TEXT", "% new: it text= 'A'" + shown},
        {"PIECE", "% new: it modeler= [BOX new!]" + shown},
        {"ASSEMBLY", pair},
        {"UNION", pair},
        {"INTERSECTION", pair},
        {"DIFFERENCE", pair},
        {"MODEL", "% new: it file= 'house.obj'" + shown},
        {"MOVIE_BYU", "% new: it file= 'pair.byu'" + shown},
        {"GEOMOD", "% new: it file= 'bracket.unv'" + shown},
        {"OVERLAY", moving + "% new: it height= 0.3;"},
        {"LABEL", moving + "% new: it text= 'a_b' height= 0.3;"},
        {"CALLOUT", moving + "% new: it text= 'a' of= box height= 0.3;"},
        {"LEGEND", atoms + "ACTOR new! modeler= atoms; % new: it height= 0.1;"},
        {"PLOT", moving + "% new: it y~ box.position.x;"},
        {"IMAGE", moving + "% new: it file= 'card.png' height= 0.5;"},
        {"SCENE", moving + "% new: it duration= 0.2; let film = it;"},
        {"RENDERER", moving + "% new: it; SCENE new: film duration= 0.2 renderers= it;"},
        {"CUE", moving + "% new: it start!;"},
        {"MOVE", box + "% new: it target= box slot= 'position.x' to= 1 start!;"},
        {"KEYFRAMES", box + "% new: it target= box slot= 'position.x' key: (0, 0) key: (1, 3) start!;"},
        {"CAMERA_MOVE", moving + "% new: it target= box start!;"},
        {"FLY", moving + "% new: it target= box path= ((0, 0, 4), (4, 0, 4)) duration= 1 start!;"},
        {"PLAY", atoms + "ACTOR new! modeler= atoms; % new: it liaison= atoms start!;"},
        {"STATE_MACHINE", moving + "% new: it states= [STATE new!] start!;"},
        {"SENSOR", moving + "% new: it actor= box;"},
        {"LIAISON",
         box + "% new: it method: ('times?', || (0, 1, 2)) method: ('hide!', { box off!; }) "
               "method: ('apply:', |t| { box position.x= t on!; }); CAMERA new! position= (0, 0, 9);"},
        {"FILE_LIAISON", moving + "% new: it;"},
        {"TAKE", moving + "% new: it;"},
        {"PARTICLES", "% new: it file= 'particles/run.dump' color_by= 'x'" + shown},
        {"FIELD", "% new: it file= 'grid.vtk' color_by= 'T'" + shown},
        {"ISOSURFACE", "% new: it file= 'grid.vtk' field= 'T' value= 9" + shown},
        {"THRESHOLD", "% new: it file= 'grid.vtk' field= 'T' above= 3" + shown},
        {"TRACERS", "% new: it file= 'grid.vtk' age= 0.5" + shown},
        {"SWING",
         "WARP new: bent file= 'grid.vtk' warp_by= 'U'; ACTOR new! modeler= bent; % new: it target= "
         "bent "
         "start!;"},
        {"ROBOT", "% new: it file= '" + source_path("scripts/data/arm/arm.urdf") + "';"},
        {"MOCAP", "% new: it file= 'limb.bvh';"},
        {"POSES", box + "% new: it file= 'poses.txt' actor= box;"},
        {"EQUATIONS", box + "% new: it initial= (1, 0) rates= |x, v| (v, -9 * x); box position.x~ if "
                            "it.state then it['x'] else 5; "
                            "CAMERA new! position= (0, 0, 9);"},
        {"BODY", bodies + "let it = box.body;"},
        {"WORLD", bodies + "% new: it; SCENE new: film duration= 0.2 world= it;"},
        {"JOINT", bodies + "% new: it between= box;"},
        {"SPRING", bodies + "% new: it between= box anchor= (0, 2, 0);"},
        {"GRAVITATION", bodies + "box new! position.y= 3; % new: it constant= 0.1;"},
        {"DRAG", bodies + "% new: it linear= 2000;"},
        {"FORCE_FIELD", bodies + "% new: it force= (9000, 0, 0);"},
        {"EDITOR", edit + "% new: it cues= [CLIP new! scene= part]; let film = it;"},
        {"CLIP", edit + "% new: it scene= part; EDITOR new: film cues= it;"},
        {"TITLE", "% new: it text= 'A' duration= 0.2; EDITOR new: film cues= it;"},
        {"CREDITS", "% new: it text= 'A' duration= 0.3; EDITOR new: film cues= it;"},
        {"PANELS", edit + "% new: it clips= ([CLIP new! scene= part], [CLIP new! scene= part]); EDITOR new: "
                          "film cues= it;"},
    };
    return all;
}

}  // namespace

std::vector<std::string> classes_to_try() {
    QuietRun declarations;
    std::vector<std::string> names;
    for (const Class* type : declarations.director().classes()) {
        if (type->traits.make != nullptr) names.push_back(type->name());
    }
    return names;
}

void ClassTrial::SetUp() {
    Workspace::SetUp();
    ASSERT_EQ(
        shell(
            "cp -r '" + source_path("tests/samples") +
            "'/* . && ffmpeg -v error -f lavfi -i testsrc=16x16 -f lavfi -i sine=d=0.3 -frames:v 1 card.png "
            "-frames:v 1 -vf negate other.png tone.wav")
            .status,
        0);
    write("particles/run.dump", "2\n\nC 0 0 0\nO 1.2 0 0\n2\n\nC 0 2 0\nO 1.2 2 1\n");
    std::string grid =
        "# vtk DataFile Version 3.0\ngrid\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 3 3 3\nORIGIN 0 0 "
        "0\nSPACING 1 1 1\nPOINT_DATA 27\nSCALARS T float\nLOOKUP_TABLE default\n";
    for (int i = 0; i < 27; ++i) grid += fmt::format("{}\n", i);
    grid += "VECTORS U float\n";
    for (int i = 0; i < 27; ++i) grid += fmt::format("1 {} 0.2\n", i % 3 * 0.1);
    write("grid.vtk", grid);
}

std::string ClassTrial::pixels_of(QuietRun& quiet, const recorder::Cut& cut, const std::string& cache) {
    engine::Run& script_run = quiet.run;
    Notices& notices = quiet.notices;
    const engine::FrameOf frame_of = engine::frames_of(cut);
    engine::FramePipeline pipeline(script_run.geometry(), notices, cache);
    frameclerk::FilmRecord record{.frames = cut.frames(),
                                  .segments = engine::segments_of(cut.frames(), cut.fps(), cut.cuts())};
    StretchRecorder recorder;
    if (!cache.empty()) engine::plan_film(record, pipeline, frame_of, &recorder);
    pipeline.record(cut.frames(), frame_of, recorder, &record);
    return recorder.film;
}

std::optional<std::string> ClassTrial::film_of(const std::string& script, const std::string& cache) {
    try {
        QuietRun quiet(cache, {.size = Size{48, 36}, .fps = 10});
        engine::Run& script_run = quiet.run;
        script_run.execute(engine::Statement::script(std::make_shared<Source>(Source{"test.osc", script})));
        const recorder::Cut cut(script_run.results(), quiet.notices);
        if (cut.frames() > 40) return std::nullopt;
        return pixels_of(quiet, cut, cache);
    } catch (const Error& error) {
        last_error = error.report();
        return std::nullopt;
    }
}

std::string ClassTrial::setup_script_for(const Class& type) {
    const Class* known = &type;
    while (!setup_scripts().contains(known->name())) known = known->parent();
    std::string text = setup_scripts().at(known->name());
    if (const std::size_t at = text.find('%'); at != std::string::npos) text.replace(at, 1, type.name());
    return text;
}

std::string ClassTrial::script_for(const Class& type, const std::string& change) {
    const std::string setup = setup_script_for(type);
    const bool has_film = setup.find(" film") != std::string::npos;
    return setup + change + (has_film ? "film start!;" : "SCENE new! duration= 0.2 start!;");
}

bool ClassTrial::is_other_renderer(const Class& type) {
    return type.derives_from(*type.director().find_class("RENDERER")) && type.name() != "RAYTRACER";
}

}  // namespace oscar::test
