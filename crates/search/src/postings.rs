//! Posting lists. They account for most of an index's memory and nearly all of a search's time.

use serde::{Deserialize, Serialize};

use crate::{
    field::{Field, FieldCounts, PerField},
    vocabulary::TermId,
};

/// The number of a document in the index. The id of a removed document is reused.
pub(crate) type DocId = u32;

/// The average bucket length at which the number of a term's bigram buckets doubles.
const BIGRAMS_PER_BUCKET: usize = 256;

/// One term's occurrence in one document. From the highest bit: a 22-bit doc id, the `IN_NAME` and
/// `IN_FRONTMATTER` flags, and the term weight quantized to 8 bits.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Posting(u32);

impl Posting {
    const IN_NAME: u32 = 1 << 9;
    const IN_FRONTMATTER: u32 = 1 << 8;

    pub fn new(counts: FieldCounts, weights: &PerField<f32>) -> Self {
        let get_flag = |fields: &[Field], bit| if counts.is_in(fields) { bit } else { 0 };
        let flags = get_flag(&[Field::Name], Self::IN_NAME)
            | get_flag(&[Field::Name, Field::Description, Field::Tags], Self::IN_FRONTMATTER);
        Self(flags | ((counts.compute_term_weight(weights) * 255.0 + 0.5) as u32).clamp(1, 255))
    }

    pub fn with_doc_id(self, doc_id: DocId) -> Self {
        Self(doc_id << 10 | self.0)
    }

    pub fn doc_id(self) -> DocId {
        self.0 >> 10
    }

    /// Returns the term weight, from 0 to 1.
    pub fn term_weight(self) -> f32 {
        f32::from(self.0 as u8) * (1.0 / 255.0)
    }

    pub fn is_in_name(self) -> bool {
        self.0 & Self::IN_NAME != 0
    }

    pub fn is_in_frontmatter(self) -> bool {
        self.0 & Self::IN_FRONTMATTER != 0
    }
}

/// Identifies a bigram within one term's postings: the other term's id, and a bit for the order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct BigramKey(u32);

/// Returns the term that stores the bigram of `first` and `second`, and the bigram's key there.
///
/// Most bigrams occur once, so a separate list for each would cost more than its postings. A bigram
/// is stored under the term with the higher id, which tends to be the rarer one.
pub(crate) fn to_bigram_key(first: TermId, second: TermId) -> (TermId, BigramKey) {
    (first.max(second), BigramKey(first.min(second) << 1 | u32::from(first < second)))
}

/// The posting lists of one term. Each list is sorted by doc id.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Postings {
    pub unigrams: Vec<Posting>,
    /// A hash table by [`BigramKey`]. The number of buckets is a power of two.
    bigram_buckets: Box<[Vec<(BigramKey, Posting)>]>,
    bigram_count: u32,
    /// An upper bound on the doc ids in all lists. It lets an append skip reading the end of a
    /// list, which is usually a cache miss.
    max_doc_id: DocId,
}

impl Postings {
    pub fn add(&mut self, posting: Posting) {
        self.max_doc_id = self.max_doc_id.max(posting.doc_id());
        insert_sorted(&mut self.unigrams, posting, self.max_doc_id, |posting| posting.doc_id());
    }

    pub fn add_bigram(&mut self, key: BigramKey, posting: Posting) {
        if self.bigram_count as usize >= self.bigram_buckets.len() * BIGRAMS_PER_BUCKET {
            self.split_buckets();
        }
        self.bigram_count += 1;
        self.max_doc_id = self.max_doc_id.max(posting.doc_id());
        let bucket_index = self.get_bucket_index(key);
        insert_sorted(
            &mut self.bigram_buckets[bucket_index],
            (key, posting),
            self.max_doc_id,
            |bigram| bigram.1.doc_id(),
        );
    }

    pub fn remove(&mut self, doc_id: DocId) {
        remove_sorted(&mut self.unigrams, doc_id, |posting| posting.doc_id());
        for bucket in &mut self.bigram_buckets {
            self.bigram_count -=
                remove_sorted(bucket, doc_id, |(_, posting)| posting.doc_id()) as u32;
        }
    }

    /// Returns the unigram posting of the document `doc_id`, if it contains the term.
    pub fn find(&self, doc_id: DocId) -> Option<Posting> {
        self.unigrams
            .binary_search_by_key(&doc_id, |posting| posting.doc_id())
            .ok()
            .map(|index| self.unigrams[index])
    }

    /// Yields the postings of the bigram `key`.
    pub fn find_bigram(&self, key: BigramKey) -> impl Iterator<Item = Posting> {
        let bucket =
            self.bigram_buckets.get(self.get_bucket_index(key)).map_or(&[][..], Vec::as_slice);
        bucket.iter().filter(move |bigram| bigram.0 == key).map(|bigram| bigram.1)
    }

    /// Doubles the number of buckets. The next higher bit of each key selects its new bucket.
    fn split_buckets(&mut self) {
        let bit = self.bigram_buckets.len() as u32;
        let split_bucket = |bucket: Vec<(BigramKey, Posting)>| {
            let mut halves: (Vec<_>, Vec<_>) =
                bucket.into_iter().partition(|bigram| bigram.0.0 & bit == 0);
            halves.0.shrink_to_fit();
            halves.1.shrink_to_fit();
            halves
        };
        let (mut buckets, upper_buckets): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.bigram_buckets).into_iter().map(split_bucket).unzip();
        buckets.extend(upper_buckets);
        buckets.resize(buckets.len().max(1), Vec::new());
        self.bigram_buckets = buckets.into();
    }

    fn get_bucket_index(&self, key: BigramKey) -> usize {
        key.0 as usize & self.bigram_buckets.len().saturating_sub(1)
    }
}

fn insert_sorted<T>(
    list: &mut Vec<T>,
    item: T,
    max_doc_id: DocId,
    get_doc_id: impl Fn(&T) -> DocId,
) {
    // Grow by a third, because doubling would leave a third of the index's memory unused.
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 3 + 2);
    }
    let doc_id = get_doc_id(&item);
    if doc_id == max_doc_id {
        list.push(item);
    } else {
        list.insert(list.partition_point(|other| get_doc_id(other) <= doc_id), item);
    }
}

/// Removes the items of `doc_id` from `list`, and returns their count.
fn remove_sorted<T>(list: &mut Vec<T>, doc_id: DocId, get_doc_id: impl Fn(&T) -> DocId) -> usize {
    let start = list.partition_point(|item| get_doc_id(item) < doc_id);
    let count = list[start..].iter().take_while(|item| get_doc_id(item) == doc_id).count();
    list.drain(start..start + count).len()
}
