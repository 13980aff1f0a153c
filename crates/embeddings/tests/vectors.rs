use rand::{RngExt, SeedableRng, rngs::StdRng};
use skillshelf_embeddings::{Vector, VectorIndex};

#[test]
fn graph_recall_matches_the_exact_scan_during_construction_and_after_updates() {
    let mut random = StdRng::seed_from_u64(8);
    let mut create_vector =
        || Vector::from((0..48).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>());
    let mut scan = VectorIndex::with_scan_limit(usize::MAX);
    let mut graph = VectorIndex::with_scan_limit(0);
    for (names, link_count) in [(0..3000, 1500), (0..0, usize::MAX), (2000..4000, usize::MAX)] {
        for (name, vector) in names.map(|name| (name, create_vector())) {
            for vectors in [&mut scan, &mut graph] {
                vectors.insert(&name.to_string(), vector.clone());
                vectors.remove(&(name / 10).to_string());
            }
        }
        assert!((0..link_count).take_while(|_| graph.link_next_node()).count() > 1000);

        let count_common_results = |query: Vector| {
            let exact = scan.find_nearest(&query, 50);
            let approximate = graph.find_nearest(&query, 50);
            approximate.iter().filter(|name| exact.contains(name)).count()
        };
        let recall = (0..40).map(|_| count_common_results(create_vector())).sum::<usize>() as f32
            / (40.0 * 50.0);
        assert!(recall >= 0.98, "{recall}");
    }
}

#[test]
fn repeated_replacement_of_one_vector_hides_no_other_and_memory_stays_bounded() {
    let mut random = StdRng::seed_from_u64(9);
    let mut create_vector = |spread: f32| {
        Vector::from(Vec::from_iter((0..8).map(|_| 1.0 + random.random_range(-spread..spread))))
    };
    let mut scan = VectorIndex::with_scan_limit(usize::MAX);
    let mut graph = VectorIndex::with_scan_limit(0);
    let mut insert = |name: &str, vector: Vector| {
        scan.insert(name, vector.clone());
        graph.insert(name, vector.clone());
        while graph.link_next_node() {}
        (
            scan.find_nearest(&vector, 5) == graph.find_nearest(&vector, 5),
            graph.estimate_memory_bytes(),
        )
    };
    let initial_bytes = (0..1200).map(|name| insert(&name.to_string(), create_vector(9.0)).1).max();

    // The tombstones are all nearer to the query than any other live vector is.
    for round in 0..400 {
        let (matches_scan, bytes) = insert("edited", create_vector(0.01));
        assert!(matches_scan, "round {round}");
        assert!(bytes < initial_bytes.unwrap() * 13 / 10, "round {round}: {bytes} bytes");
    }
}
