{% set trade = filing.trade %}
<?xml version="1.0"?>
<ownershipDocument>
    <schemaVersion>X0508</schemaVersion>
    <documentType>4</documentType>
    <periodOfReport>{{ trade.day }}</periodOfReport>
    <issuer>
        <issuerCik>{{ "%010d" % company.cik }}</issuerCik>
        <issuerName>{{ company.name }}</issuerName>
        <issuerTradingSymbol>{{ company.ticker }}</issuerTradingSymbol>
    </issuer>
    <reportingOwner>
        <reportingOwnerId>
            <rptOwnerCik>{{ "%010d" % trade.owner_cik }}</rptOwnerCik>
            <rptOwnerName>{{ trade.owner }}</rptOwnerName>
        </reportingOwnerId>
        <reportingOwnerRelationship>
            <isDirector>{{ (trade.role == "director") | int }}</isDirector>
            <isOfficer>0</isOfficer>
            <isTenPercentOwner>{{ (trade.role == "ten percent owner") | int }}</isTenPercentOwner>
            <isOther>0</isOther>
        </reportingOwnerRelationship>
    </reportingOwner>
    <nonDerivativeTable>
        <nonDerivativeTransaction>
            <securityTitle><value>Common Stock</value></securityTitle>
            <transactionDate><value>{{ trade.day }}</value></transactionDate>
            <transactionCoding>
                <transactionFormType>4</transactionFormType>
                <transactionCode>{{ trade.code }}</transactionCode>
                <equitySwapInvolved>0</equitySwapInvolved>
            </transactionCoding>
            <transactionAmounts>
                <transactionShares><value>{{ trade.shares }}</value></transactionShares>
                <transactionPricePerShare><value>{{ trade.price }}</value><footnoteId id="F1"/></transactionPricePerShare>
                <transactionAcquiredDisposedCode><value>{{ "D" if trade.code == "S" else "A" }}</value></transactionAcquiredDisposedCode>
            </transactionAmounts>
            <postTransactionAmounts>
                <sharesOwnedFollowingTransaction><value>{{ trade.held_after }}</value></sharesOwnedFollowingTransaction>
            </postTransactionAmounts>
            <ownershipNature><directOrIndirectOwnership><value>D</value></directOrIndirectOwnership></ownershipNature>
        </nonDerivativeTransaction>
    </nonDerivativeTable>
    <footnotes><footnote id="F1">The price is the weighted average of several trades.</footnote></footnotes>
    <remarks>{{ NOTICE }}</remarks>
    <ownerSignature>
        <signatureName>/s/ Authorized signatory</signatureName>
        <signatureDate>{{ filing.day }}</signatureDate>
    </ownerSignature>
</ownershipDocument>
