//! The skills that the benchmark serves, and the search queries for them.

use std::{env, fs, path::Path};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use skillshelf_format::{Limits, Name, NamePolicy, SkillMd};

pub struct Skill {
    pub name: String,
    pub description: String,
    pub text: String,
}

/// Returns `count` skills from the directory that `SKILLS` names, or generated skills if it is unset.
///
/// If there are fewer than `count`, repeats them under new names.
pub fn load_skills(count: usize) -> Vec<Skill> {
    let mut random = StdRng::seed_from_u64(10);
    let mut texts = match env::var_os("SKILLS") {
        Some(directory) => read_skill_texts(Path::new(&directory)),
        None => (0..count.min(3000)).map(|index| generate_skill_md(index, &mut random)).collect(),
    };
    texts.shuffle(&mut random);
    let parse = |text: &str, name_policy| {
        SkillMd::validate(text.as_bytes(), &name_policy, &Limits::STANDARD).ok()
    };
    let valid =
        Vec::from_iter(texts.iter().filter_map(|text| parse(text, NamePolicy::Fallback(None))));
    assert!(!valid.is_empty(), "the directory in SKILLS contains no valid skill");
    let mut names = std::collections::HashSet::new();
    let copy_with_unique_name = |(index, original): (usize, &SkillMd)| {
        let name = if names.insert(original.name.clone()) {
            original.name.clone()
        } else {
            Name::slugify(&format!("{:.50}-{index}", original.name))?
        };
        let SkillMd { text, description, .. } =
            parse(&original.text, NamePolicy::Renamed(name.clone()))?;
        Some(Skill { name: name.to_string(), description, text })
    };
    valid.iter().cycle().enumerate().filter_map(copy_with_unique_name).take(count).collect()
}

impl Skill {
    /// Returns the first two words of the description that are longer than four bytes.
    pub fn get_two_word_query(&self) -> String {
        Vec::from_iter(
            self.description
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| word.len() > 4)
                .take(2),
        )
        .join(" ")
    }

    /// Returns the first 16 words of the description.
    pub fn get_sentence_query(&self) -> String {
        Vec::from_iter(self.description.split_whitespace().take(16)).join(" ")
    }
}

/// Writes each of `skills` to its own subdirectory of `directory`.
pub fn write_skills(skills: &[Skill], directory: &Path) {
    for skill in skills {
        fs::create_dir_all(directory.join(&skill.name)).unwrap();
        fs::write(directory.join(&skill.name).join("SKILL.md"), &skill.text).unwrap();
    }
}

/// Returns the text of every SKILL.md under `directory`.
fn read_skill_texts(directory: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(directory).sort_by_file_name().into_iter().flatten();
    files
        .filter(|file| file.file_name() == "SKILL.md")
        .filter_map(|file| fs::read_to_string(file.path()).ok())
        .collect()
}

/// Generates a SKILL.md of the median size, 9 KB, whose word frequencies follow Zipf's law.
fn generate_skill_md(index: usize, random: &mut StdRng) -> String {
    let mut generate_words = |count: usize, separator: &str| {
        let generate_word = |_| {
            let rank = 40_000_f64.powf(random.random()) as usize;
            let get_syllable = |position: u32| {
                [
                    "ba", "ne", "ti", "ro", "ku", "mal", "sen", "dor", "pli", "vag", "zo", "fer",
                    "hu", "gim", "lo",
                ][rank / 15_usize.pow(position) % 15]
            };
            String::from_iter((0..=rank.ilog(15).max(1)).map(get_syllable))
        };
        Vec::from_iter((0..count).map(generate_word)).join(separator)
    };
    let frontmatter = format!(
        "---\nname: {}-{index}\ndescription: {}.\n---\n",
        generate_words(2, "-"),
        generate_words(40, " ")
    );
    (0..12).fold(frontmatter, |text, _| {
        text + &format!("\n## {}\n\n{}.\n", generate_words(4, " "), generate_words(100, " "))
    })
}
