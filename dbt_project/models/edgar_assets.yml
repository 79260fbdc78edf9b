# Written by `edgar-assets dbt init` from the table declarations. Do not edit.
sources:
- name: store
  database: edgar
  schema: main
  tables:
  - {name: backdated_filings}
  - {name: beneficial_owners}
  - {name: changes}
  - {name: chunk_scores}
  - {name: claims}
  - {name: companies}
  - {name: company_facts}
  - {name: company_listings}
  - {name: company_names}
  - {name: company_profiles}
  - {name: companyfacts_filings}
  - {name: coverage}
  - {name: dataset_claims}
  - {name: dataset_observations}
  - {name: dataset_releases}
  - {name: dataset_series}
  - {name: datasets}
  - {name: derived_metric_versions}
  - {name: derived_metrics}
  - {name: documents}
  - {name: embeddings}
  - {name: exempt_offerings}
  - {name: extracted_mentions}
  - {name: extracted_sections}
  - {name: factor_panel}
  - {name: facts}
  - {name: fetch_outcomes}
  - {name: filing_chunks}
  - {name: filing_exposures}
  - {name: filing_facts}
  - {name: filing_findings}
  - {name: filing_parties}
  - {name: filing_sections}
  - {name: filings}
  - {name: fred_revisions}
  - {name: fred_series}
  - {name: fundamental_versions}
  - {name: fundamentals}
  - {name: gated_sections}
  - {name: holding_lines}
  - {name: holding_reports}
  - {name: holdings}
  - {name: index_listings}
  - {name: insider_lines}
  - {name: insider_owners}
  - {name: insider_transactions}
  - {name: item_changes}
  - {name: kg_edges}
  - {name: kg_nodes}
  - {name: listings}
  - {name: matched_claims}
  - {name: matched_documents}
  - {name: mention_assignments}
  - {name: mention_links}
  - {name: paragraph_changes}
  - {name: parse_outcomes}
  - {name: peer_groups}
  - {name: project_candidates}
  - {name: project_cost_growth}
  - {name: project_count_changes}
  - {name: project_delays}
  - {name: project_embedding_versions}
  - {name: project_embeddings}
  - {name: project_event_versions}
  - {name: project_links}
  - {name: project_mentions}
  - {name: project_overrun_versions}
  - {name: project_redirects}
  - {name: project_rejections}
  - {name: project_timeline}
  - {name: project_versions}
  - {name: projects}
  - {name: projects_by_industry}
  - {name: projects_by_place}
  - {name: projects_by_type}
  - {name: projects_by_year}
  - {name: proposed_sales}
  - {name: quality_findings}
  - {name: resolved_mentions}
  - {name: scopes}
  - {name: segments}
  - {name: series}
  - {name: series_observations}
  - {name: statement_findings}
  - {name: ticker_changes}
  - {name: ticker_statements}
  - {name: tickers}
  - {name: universe_members}
models:
- name: derived_metrics
  description: One row per formula and period, each time that its result changes.
  data_tests:
  - unique_key:
      name: derived_metrics_key_is_unique
      arguments:
        columns: [company_id, metric, period_start, period_end, version_idx]
- name: fundamentals
  description: One row per standard line and period, each time that a filing states it or lets it be derived anew.
  data_tests:
  - unique_key:
      name: fundamentals_key_is_unique
      arguments:
        columns: [company_id, metric, period_start, period_end, version_idx]
- name: statement_findings
  description: One row per problem found in a filing's financial statements. Query quality_findings instead.
  data_tests:
  - unique_key:
      name: statement_findings_key_is_unique
      arguments:
        columns: [company_id, accession, finding, subject]
- name: project_count_changes
  description: One row per filing, project and group of projects whose count or amount the filing changed.
  data_tests:
  - unique_key:
      name: project_count_changes_key_is_unique
      arguments:
        columns: [company_id, step, change_idx]
- name: project_overrun_versions
  description: One row per version of a project from the filing at which it was first late or changed in cost.
  data_tests:
  - unique_key:
      name: project_overrun_versions_key_is_unique
      arguments:
        columns: [project_id, step]
