//! The inverted index.

use std::{
    mem,
    sync::{Arc, mpsc},
    thread,
};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    document_postings::DocumentPostings,
    field::Document,
    postings::{DocId, Postings},
    vocabulary::{TermId, Vocabulary},
};

/// The estimated allocation overhead of one term's posting lists, in bytes.
const LIST_OVERHEAD_BYTES: usize = 48;
const MIN_PARALLEL_DOCUMENTS: usize = 64;
/// The minimum memory held by unused terms that justifies a rebuild.
const MIN_UNUSED_BYTES: usize = 1 << 20;

/// An inverted index of a set of skills.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub(crate) vocabulary: Vocabulary,
    /// Indexed by term id.
    pub(crate) postings: Vec<Postings>,
    /// Indexed by doc id. `None` marks a free id.
    pub(crate) documents: Vec<Option<IndexedDocument>>,
    /// The number of terms in each document's name, indexed by doc id.
    pub(crate) name_lengths: Vec<u8>,
    pub(crate) doc_ids: HashMap<Arc<str>, DocId>,
    free_doc_ids: Vec<DocId>,
    posting_bytes: usize,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct IndexedDocument {
    pub name: Arc<str>,
    pub is_model_invocation_disabled: bool,
    terms: Box<[TermId]>,
    posting_bytes: usize,
}

impl Index {
    pub fn len(&self) -> usize {
        self.doc_ids.len()
    }

    pub fn is_empty(&self) -> bool {
        self.doc_ids.is_empty()
    }

    /// Returns an estimate of the memory in use, in bytes.
    pub fn estimate_memory_bytes(&self) -> usize {
        self.posting_bytes * 5 / 4
            + self.postings.capacity() * (size_of::<Postings>() + LIST_OVERHEAD_BYTES)
            + self.vocabulary.estimate_memory_bytes()
    }

    /// Returns whether the terms of removed documents use over half of the index's memory. Terms
    /// are never removed, so the caller should then build a new index.
    pub fn needs_rebuild(&self) -> bool {
        let unused_count =
            self.postings.iter().filter(|postings| postings.unigrams.is_empty()).count();
        let bytes_per_term =
            (self.estimate_memory_bytes() - self.posting_bytes) / self.postings.len().max(1);
        unused_count * bytes_per_term > MIN_UNUSED_BYTES.max(self.estimate_memory_bytes() / 2)
    }

    /// Adds `document`, replacing any document with the same name.
    pub fn insert(&mut self, document: &Document) {
        let postings = DocumentPostings::from_document(document, &mut self.vocabulary);
        self.insert_postings(document, postings);
    }

    /// Adds each of `documents` as [`Self::insert`] does. For a large batch, a second thread
    /// tokenizes the documents while this one inserts their postings.
    pub fn extend(&mut self, documents: &[Document]) {
        if documents.len() < MIN_PARALLEL_DOCUMENTS {
            return documents.iter().for_each(|document| self.insert(document));
        }
        let mut vocabulary = mem::take(&mut self.vocabulary);
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let vocabulary = &mut vocabulary;
            scope.spawn(move || {
                documents.iter().try_for_each(|document| {
                    sender.send(DocumentPostings::from_document(document, vocabulary))
                })
            });
            documents
                .iter()
                .zip(receiver)
                .for_each(|(document, postings)| self.insert_postings(document, postings));
        });
        self.vocabulary = vocabulary;
    }

    fn insert_postings(
        &mut self,
        &Document { name, is_model_invocation_disabled, .. }: &Document,
        postings: DocumentPostings,
    ) {
        let DocumentPostings { terms, bigrams, name_length, vocabulary_size } = postings;
        self.remove(name);
        let doc_id = self.free_doc_ids.pop().unwrap_or_else(|| {
            self.documents.push(None);
            self.name_lengths.push(0);
            self.documents.len() as DocId - 1
        });

        self.postings.resize_with(vocabulary_size, Postings::default);
        for &(term, posting) in &terms {
            self.postings[term as usize].add(posting.with_doc_id(doc_id));
        }
        for &((term, key), posting) in &bigrams {
            self.postings[term as usize].add_bigram(key, posting.with_doc_id(doc_id));
        }

        let name = Arc::from(name);
        let posting_bytes = 8 * (terms.len() + bigrams.len());
        let terms = terms.iter().map(|(term, _)| *term).collect();
        self.doc_ids.insert(Arc::clone(&name), doc_id);
        self.documents[doc_id as usize] =
            Some(IndexedDocument { name, is_model_invocation_disabled, terms, posting_bytes });
        self.name_lengths[doc_id as usize] = name_length;
        self.posting_bytes += posting_bytes;
    }

    /// Removes the document `name`, if it exists.
    pub fn remove(&mut self, name: &str) {
        let Some(doc_id) = self.doc_ids.remove(name) else { return };
        if let Some(removed) = self.documents[doc_id as usize].take() {
            removed.terms.iter().for_each(|term| self.postings[*term as usize].remove(doc_id));
            self.posting_bytes -= removed.posting_bytes;
        }
        self.free_doc_ids.push(doc_id);
    }

    pub(crate) fn get_name(&self, doc_id: DocId) -> &str {
        self.documents[doc_id as usize].as_ref().map_or("", |document| &document.name)
    }
}
