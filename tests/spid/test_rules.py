"""The rules, on invented sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

# Each project is type | status | name | location | amount in millions.
CASES = {
    "In November 2021, we announced plans to invest $1.1 billion to build a new plant and distribution center in "
    "Selma, Alabama. Construction of this facility began in 2022.": ["new_facility|in_progress||Selma, Alabama|1100"],
    "We expanded our Trenton, New Jersey site in 2020, opened a laboratory in Salem, Oregon in 2023 and are opening "
    "an office in Provo, Utah.": [
        "facility_expansion|completed||Trenton, New Jersey|",
        "new_facility|completed||Salem, Oregon|",
        "new_facility|planned||Provo, Utah|",
    ],
    "Management approved the permanent closure of the Korvath and Ulmsby smelters.": [
        "closure|planned|Korvath||",
        "closure|planned|Ulmsby||",
    ],
    "- Korvath Stamping Plant (idled in 2006);": ["closure|completed|Korvath Stamping Plant||"],
    "We plan to build the Larkhill Project, a 300 megawatt solar farm near Dodge City, Kansas, at an estimated cost "
    "of $420 million.": ["power_generation|planned|Larkhill Project|Dodge City, Kansas|420"],
    "Development of the Korvath underground mine in Nevada has been postponed.": [
        "resource_development|delayed|Korvath underground mine|Nevada|"
    ],
    "We have decided not to proceed with the Ulmsby Pipeline project.": [
        "network_infrastructure|cancelled|Ulmsby Pipeline||"
    ],
    "We are constructing a data center in Omaha, Nebraska.": ["data_center|in_progress||Omaha, Nebraska|"],
    "We commenced development of Ulmsby Commons, a 345-home apartment community in Cary, North Carolina.": [
        "real_estate_development|in_progress|Ulmsby Commons|Cary, North Carolina|"
    ],
    "We may not be able to finish the implementation of our new ERP system on time.": [
        "technology_system|unknown|ERP system||"
    ],
    "We initiated a Phase 3 clinical trial of QX-101 in adults.": ["product_development|in_progress|QX-101||"],
    "In 2023, we approved the 2023 Restructuring Plan. We expect to incur total charges of approximately $60 million, "
    "and annual savings of $90 million.": ["restructuring|planned|2023 Restructuring Plan||60"],
    "We are installing scrubbers at our Korvath plant.": ["environmental|in_progress|Korvath plant||"],
    "On May 7, 2022, we completed the acquisition of Ulmsby Foods, Inc. for $250 million.": [
        "transaction|completed|Ulmsby Foods, Inc.||250"
    ],
    "Costs rose due to the acquisition of Korvath and the pending acquisitions of Ulmsby and Larkhill.": [
        "transaction|completed|Korvath||",
        "transaction|planned|Ulmsby||",
        "transaction|planned|Larkhill||",
    ],
    "We completed the separation of the Ulmsby business through the spin-off of Ulmsby Foods, Inc.": [
        "transaction|completed|Ulmsby business||"
    ],
    "We announced that we will close our paper mill in Canton, Ohio.": ["closure|planned||Canton, Ohio|"],
    "We paid $2.1 billion in cash dividends after the Ulmsby spin-off in 1998.": ["transaction|completed|Ulmsby||"],
    "The new plant in Reno, Nevada will be completed in 2026.": ["new_facility|planned||Reno, Nevada|"],
    "The estimated cost of our new plant in Reno, Nevada rose from $400 million to $450 million.": [
        "new_facility|unknown||Reno, Nevada|450"
    ],
    "We started construction on Ulmsby Yards, which will have 180 apartment homes at a total cost of $89 million.": [
        "real_estate_development|in_progress|Ulmsby Yards||89"
    ],
    "We selected Salem, Oregon as the site for our plate mill.": ["new_facility|unknown||Salem, Oregon|"],
    "The Korvath Assembly plant ceased production in March 2019.": ["closure|completed|Korvath Assembly plant||"],
    "Reclamation of the Korvath Mine is under way.": ["environmental|in_progress|Korvath Mine||"],
    "Korvatinib is being evaluated in the Phase 3 LARK trial.": ["product_development|in_progress|Korvatinib||"],
    "We are migrating our ledgers to Oracle Cloud under a multi-year program.": [
        "technology_system|in_progress|Oracle Cloud||"
    ],
    "We entered into an agreement to sell our operations in Brazil.": [
        "transaction|planned|operations in Brazil|Brazil|"
    ],
    "On July 1, 2021, Ulmsby Bancorp merged with and into the Company.": ["transaction|completed|Ulmsby Bancorp||"],
    # These fit no phrasing, and are found by their milestones.
    "We are adding a fourth coating line at Korvath Works at a cost of approximately $140 million.": [
        "facility_expansion|in_progress|Korvath Works||140"
    ],
    "We recorded severance for the previously announced shutdown of the Korvath tannery.": [
        "closure|planned|Korvath||"
    ],
    "In 2019, we sold our specialty sensors businesses for $24 million, resulting in a pre-tax gain.": [
        "transaction|completed|specialty sensors businesses||24"
    ],
    "We announced the location of our next factory in Monterrey, Mexico.": ["new_facility|planned||Monterrey, Mexico|"],
    "Start of production at our Reno, Nevada fab has been pushed back to 2030.": [
        "new_facility|delayed||Reno, Nevada|"
    ],
    "We decided to cease construction of our plant in Reno, Nevada.": ["new_facility|cancelled||Reno, Nevada|"],
    "We use the same software in Larkbot, a warehouse robot in development.": [
        "product_development|in_progress|Larkbot||"
    ],
    "The next version of Korvath Studio is under development.": ["product_development|in_progress|Korvath Studio||"],
    "| Nevada | Lark Hauler | In development |": ["product_development|in_progress|Lark Hauler||"],
    "We paid $2 billion for a majority stake in Ulmsby.": ["transaction|completed|Ulmsby||2000"],
    "We closed on the sale of Ulmsby to Korvath Capital for $40 million.": ["transaction|completed|Ulmsby||40"],
    "We completed the sale of Ulmsby.": ["transaction|completed|Ulmsby||"],
    "We acquired software maker Ulmsby Labs in 2020.": ["transaction|completed|Ulmsby Labs||"],
    "Our new plant in Ulmsby will complement the one in Reno, Nevada.": ["new_facility|planned||Ulmsby|"],
    "We bought all of the equity interests (the “Deal”) of Ulmsby Cells LLC for €2 billion ($2.2 billion).": [
        "transaction|completed|Ulmsby Cells LLC||2200"
    ],
    # Setbacks that did not happen, or that belong to something else.
    "We took a delayed draw term loan for the planned acquisition of Ulmsby.": ["transaction|planned|Ulmsby||"],
    "If the construction of our Korvath plant, or any part of it, is delayed, we may lose sales.": [
        "new_facility|unknown|Korvath plant||"
    ],
    "The Reno, Nevada plant was shut down in 2015, and we do not intend to resume production.": [
        "closure|completed||Reno, Nevada|"
    ],
    "The retrofit of the first production line at our Reno, Nevada plant was completed in 2015. The retrofit of a "
    "second production line at this plant has been deferred.": [
        "facility_expansion|completed||Reno, Nevada|",
        "facility_expansion|delayed||Reno, Nevada|",
    ],
    # Sums that are not the price.
    "Cash used in investing activities was mainly consideration for the acquisition of Ulmsby, offset by sales of "
    "securities of $407 million.": ["transaction|completed|Ulmsby||"],
    "Total costs related to the sale of our Korvath business are expected to be $6 million.": [
        "transaction|completed|Korvath business||"
    ],
    "We completed the acquisition of Ulmsby Foods, Inc. and later received proceeds of $8 million from its seller.": [
        "transaction|completed|Ulmsby Foods, Inc.||"
    ],
    "We sold our Korvath business. The sale was small. We agreed to sell the Larkhill of Ohio for $8 billion, and the "
    "transaction is large.": ["transaction|completed|Korvath business||"],
    "In May 2019, we purchased approximately 9,400 net acres in the Korvath Basin for $31 million.": [
        "transaction|completed|||31"
    ],
    "We acquired 75 Larkhill Avenue, a 9,000 square foot property located in Reno, Nevada for $4 million.": [
        "transaction|completed|75 Larkhill Avenue|Reno, Nevada|4"
    ],
    "We sold Larkhill Centre, a shopping center, located in Tulsa, Oklahoma, for a sales price of $9 million.": [
        "transaction|completed|Larkhill Centre|Tulsa, Oklahoma|9"
    ],
    "We signed an agreement with Ulmsby Energy for the sale of Korvath Producing.": [
        "transaction|planned|Korvath Producing||"
    ],
    "We acquired Larkhill, S.A., a wind project, in 2022.": ["transaction|completed|Larkhill||"],
    "In March 2019, our Board approved a plan to close 42 outlet stores.": ["closure|planned|42 outlet stores||"],
    "In 2018, we decided to exit the Oregon market.": ["closure|planned||Oregon|"],
    "In 2021, we announced we would retire the Korvath plant.": ["closure|planned|Korvath plant||"],
    "We decided to discontinue the KV-410 program.": ["product_development|cancelled|KV-410||"],
}
NOT_PROJECTS = [
    "We have an option to purchase 80 acres in Reno, Nevada for $2 million.",
    "We sold a portfolio of mortgage loans for $90 million.",
    "Hospital-acquired KVI accounted for a third of cases in 2016.",
    "The notice concerns certain projects completed at the Korvath and Ulmsby plants from 1994 to 2009.",
    "Our station reported on waste from an abandoned mine in Reno, Nevada.",
    "We expanded our Korvath Rewards program to Canada in 2022 at no cost to members.",
    "We are in the process of developing a Site Security Plan.",
    "Our refinery in Toledo, Ohio completed a planned turnaround in the second quarter.",
    "The Company was founded in 1902 and opened its first store in Salem, Oregon.",
    "In August 2007, Korvath closed on an agreement to supply a new power plant.",
    "We believe growth came from the expansion of third-party content sold through the Korvath Store.",
    "In 2021, we spent $7.9 billion for capital goods, such as machinery and facilities, in our Korvath sector.",
    "Before joining us, Mr. Vale oversaw construction of the Korvath terminal.",
    "We sell our products through Korvath Direct operations.",
    "Several of our competitors have consolidated. Korvath merged with Ulmsby in 2020.",
    "We halted operations at our Korvath Facility during the winter storms.",
    "Our Tulsa, Oklahoma facility makes pumps for the construction industry.",
    "Our headquarters building in Omaha, Nebraska was built in 1974.",
    "We operate a plant in Reno, Nevada, and lease a warehouse in Buffalo, New York.",
    "If we are unable to build a new plant in Texas, our growth could suffer.",
    "We entered into a new $500 million revolving credit facility with Ulmsby Bank.",
    "We expect capital expenditures of $3.4 billion in 2025, including new stores and plant expansions.",
    "A storm caused our plant in Decatur, Alabama to be temporarily shut down.",
    "For example, in 2006, Korvath completed construction of an assembly plant in Texas.",
    "Ms. Vale joined the Company with its acquisition of Ulmsby Software in 2001.",
    "We completed the sale of $300 million of Senior Notes in March.",
    "Our software works with a customer's new ERP system.",
]


def summary(mention):
    claim, amount = mention.claim, mention.total_cost and f"{mention.total_cost.amount / 1e6:g}"
    return "|".join(part or "" for part in (claim.project_type, claim.status, claim.name, claim.location, amount))


@pytest.mark.parametrize(("text", "expected"), CASES.items(), ids=lambda value: str(value)[:30])
def test_projects(read, text, expected):
    assert list(map(summary, read(text))) == expected


@pytest.mark.parametrize("text", NOT_PROJECTS, ids=lambda text: text[:30])
def test_what_is_not_a_project(read, text):
    assert read(text) == []


def test_later_sentences_add_cost_spending_size_dates_and_partners(read):
    text = (
        "We are **building** a battery plant in Reno,\nNevada, in partnership with Ulmsby Cells LLC. The plant will "
        "have 2 million square feet and is expected to open in the second half of 2026. We have spent $120 million to "
        "date, of a total cost of \\$400 million."
    )
    [mention] = read(text)
    assert (mention.claim.quote, mention.claim.partners) == (text, ("Ulmsby Cells LLC",))
    assert (mention.total_cost.amount, mention.spent_to_date.amount) == (400e6, 120e6)
    assert (mention.capacity, str(mention.completion.last)) == ((2e6, "square feet"), "2026-12-31")


def test_the_size_of_other_property_is_not_the_projects(read):
    [mention] = read(
        "We own 2 million square feet of offices and land that we have bought for our new plant in Reno, Nevada."
    )
    assert mention.capacity is None


def test_a_joint_subject_is_a_partner(read):
    [mention] = read("We and Ulmsby Cells will build a new plant in Reno, Nevada.")
    assert mention.claim.partners == ("Ulmsby Cells",)


def test_a_town_is_not_taken_for_a_known_one_that_ends_its_name(read):
    [mention] = read("We will close our refinery in Point Comfort, Texas.")
    assert (mention.place.town, mention.place.latitude) == ("Point Comfort", None)


@given(st.lists(st.sampled_from(" ".join([*CASES, *NOT_PROJECTS]).split()), min_size=5, max_size=60))
def test_any_jumble_of_filing_words_gives_only_true_quotes(read, words):
    text = " ".join(words)
    assert all(text[mention.start : mention.end] == mention.claim.quote for mention in read(text))
