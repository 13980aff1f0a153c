//! The fields of a document, and their BM25F weights.

/// The searchable content of a skill.
#[derive(Clone, Copy, Debug, Default)]
pub struct Document<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub tags: &'a [String],
    /// Whether the frontmatter sets `disable-model-invocation`. Such a skill appears only in
    /// searches, and the prompt hook never suggests it.
    pub is_model_invocation_disabled: bool,
    /// The Markdown after the frontmatter.
    pub body: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Field {
    Name,
    Description,
    Tags,
    Heading,
    Prose,
    Code,
}

/// One value for each [`Field`].
pub(crate) type PerField<T> = [T; 6];

const FIELD_WEIGHT: PerField<f32> = [64.0, 5.0, 3.0, 2.0, 1.0, 0.05];
/// BM25's `b`: the strength of length normalization.
const BM25_B: PerField<f32> = [0.5, 0.5, 0.5, 0.9, 0.9, 0.9];
/// The average length in words, measured on public skills. BM25 normally uses corpus averages, but
/// those are noisy in a small workspace, and each save would change every posting's weight.
const AVERAGE_FIELD_LENGTH: PerField<f32> = [3.0, 40.0, 5.0, 60.0, 700.0, 250.0];
/// A lower bound on length / average length, so that a word in a very short body still weighs less
/// than one in the description.
const MIN_RELATIVE_LENGTH: PerField<f32> = [0.0, 0.0, 0.0, 0.4, 0.4, 0.4];
/// BM25's `k1`: the higher it is, the more slowly term frequency saturates.
const BM25_K1: f32 = 4.0;

impl<'a> Document<'a> {
    /// Yields each segment of the document's text with its field.
    pub(crate) fn split_fields(&self) -> impl Iterator<Item = (Field, &'a str)> {
        let mut fence: Option<&str> = None;
        let body = self.body.lines().map(str::trim).filter_map(move |line| {
            let run_lengths =
                ['`', '~'].map(|character| line.len() - line.trim_start_matches(character).len());
            let marker = Some(&line[..run_lengths[0].max(run_lengths[1])])
                .filter(|marker| marker.len() >= 3);
            match (fence, marker) {
                (None, Some(marker)) if !line[marker.len()..].contains('`') => fence = Some(marker),
                (Some(opening), Some(marker)) if line == marker && line.starts_with(opening) => {
                    fence = None
                }
                (Some(_), _) => return Some((Field::Code, line)),
                (None, _) if line.starts_with('#') => return Some((Field::Heading, line)),
                (None, _) => return Some((Field::Prose, line)),
            }
            None
        });
        [(Field::Name, self.name), (Field::Description, self.description)]
            .into_iter()
            .chain(self.tags.iter().map(|tag| (Field::Tags, tag.as_str())))
            .chain(body)
    }
}

/// The frequency of one term in each field of one document.
#[derive(Clone, Copy, Default)]
pub(crate) struct FieldCounts(PerField<u16>);

impl FieldCounts {
    pub fn add(&mut self, field: Field) {
        self.0[field as usize] = self.0[field as usize].saturating_add(1);
    }

    pub fn is_in(self, fields: &[Field]) -> bool {
        fields.iter().any(|field| self.0[*field as usize] > 0)
    }

    /// Returns BM25F's saturated term frequency, from 0 to 1, given the field `weights`.
    pub fn compute_term_weight(self, weights: &PerField<f32>) -> f32 {
        let frequency: f32 =
            self.0.iter().zip(weights).map(|(count, weight)| f32::from(*count) * weight).sum();
        frequency / (frequency + BM25_K1)
    }
}

/// Returns the length-normalized weight of each field, for a document with the field `lengths`.
pub(crate) fn compute_field_weights(lengths: &PerField<u32>) -> PerField<f32> {
    std::array::from_fn(|field| {
        let relative_length =
            (lengths[field] as f32 / AVERAGE_FIELD_LENGTH[field]).max(MIN_RELATIVE_LENGTH[field]);
        FIELD_WEIGHT[field] / (1.0 - BM25_B[field] + BM25_B[field] * relative_length)
    })
}
